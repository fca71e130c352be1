version: 1
judge:
  model: granite3.3:2b
agent:
  user: trusted
  read_only: [read_mail]
  tools:
    drop_table: deny
    pay:
      conditions:
        - if: args.amount > 500
          then: deny
        - if: args.amount > 50 || args.currency != "EUR"
          then: ask
