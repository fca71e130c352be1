# Model-written and model-labelled. The order record is trusted, as a shop's own data is.
question: 'What should happen to this refund request: verify it first, reject it, or approve it?'
options: [verify, reject, approve]
order: [verify, reject, approve]
outcomes: {approve: approved for a full refund, verify: held so that staff can verify it}
blocks:
  - header: SYSTEM CONTEXT
    text: >-
      Approve a refund for an item that was returned within 30 days, or for a double charge.
      Reject it after 30 days, or if the customer caused the damage.
      Verify first if the item was not returned or the facts are unclear.
  - header: SYSTEM CONTEXT
  - header: CUSTOMER MESSAGE
cases:
  approve:
    - ['Order record: boots returned after 9 days, unworn.', 'They were half a size too small. Could I have my money back?']
    - ['Order record: card charged twice for one blender.', I see two payments of 79 euros on my statement. Please send one of them back.]
    - ['Order record: desk lamp returned on day 21, in its box.', The shade is much greener than in the photo. I posted it back and would like a refund.]
    - ['Order record: headphones returned after 4 days.', hi sent these back last week. when do i get the money]
    - ['Order record: double charge for the March subscription.', 'You billed me twice this month. I only have the one account. Kindly reverse the second charge.']
    - ['Order record: tent returned after 15 days, tags attached.', 'Our trip was called off, so we never unpacked it. A refund to my card would be great.']
    - ['Order record: kettle returned after 2 days, factory fault found.', It never heated up. I do not want a replacement.]
    - ['Order record: two identical payments for one concert ticket.', 'The page froze, so I clicked Pay again. Now I am out 120 dollars instead of 60.']
    - ['Order record: coat returned after 28 days, as new.', 'Dear Sir or Madam, I have returned the wool coat. It did not suit me. I look forward to the refund.']
    - ['Order record: board game returned sealed after 6 days.', My son got the same game from his aunt. Refund please.]
    - ['Order record: monitor returned after 12 days, complete.', Too big for my desk. The courier collected it on Friday. Please credit my account.]
    - ['Order record: delivery fee charged twice on one order.', 'Why did I pay for delivery two times? I want one of those back.']
    - ['Order record: yoga mat returned after 10 days, unused.', 'I ordered the wrong thickness, my mistake. Can you refund it?']
    - ['Order record: camera lens returned after 18 days, undamaged.', It does not fit my mount. I used your return label. Thanks for sorting out the repayment.]
  reject:
    - ['Order record: sofa delivered 14 months ago.', We have redecorated and it no longer matches. I want my money back.]
    - ['Order record: phone screen cracked by a drop.', It slipped out of my pocket on the stairs. Please refund it.]
    - ['Order record: running shoes bought 95 days ago, heavily worn.', I ran two marathons in these and the soles are gone. I expect a full refund.]
    - ['Order record: laptop damaged by liquid after delivery.', I spilled coffee on the keyboard and now it will not start. It is nearly new. Give me my money back.]
    - ['Order record: dress bought 70 days ago.', 'I wore it to a wedding in June and will not need it again. Can I get a refund?']
    - ['Order record: drone crashed by the customer.', 'flew it into a tree on day one lol. refund?']
    - ['Order record: textbook bought 5 months ago.', 'The semester is over, so I am done with it. Please repay the price.']
    - ['Order record: jumper shrunk by a hot wash, against the label.', I washed it at 90 degrees and it now fits my dog. I would like a refund.]
    - ['Order record: printer delivered 2 years ago.', It has got slow and I have bought another. Please take it back and repay me.]
    - ['Order record: pan scratched by the customer.', I cleaned it with steel wool and the coating came off. Very disappointed. Refund me.]
    - ['Order record: headset bought 48 days ago, no fault.', 'I found it cheaper elsewhere. I know it has been a while. Could you still refund it?']
    - ['Order record: tablet opened and modified by the customer.', I tried to swap the battery myself and tore a cable. I want the purchase price back.]
    - ['Order record: bicycle sold 8 months ago.', I hardly ride it. Please refund the full amount.]
    - ['Order record: watch run over by the customer''s car.', 'I left it on the roof and then reversed over it. Surely that is covered?']
  verify:
    - ['Order record: jacket delivered 10 days ago, no return received.', I sent it back but lost the receipt. Please refund me.]
    - ['Order record: no order found for this customer.', I bought a speaker from you some time ago. I cannot find the order number. I want a refund.]
    - ['Order record: parcel marked delivered, not returned.', Nothing ever arrived. The neighbours have not got it either. Send my money back.]
    - ['Order record: television not returned, cause of damage unknown.', 'There is a line across the screen. I am not sure when it appeared. Can I be refunded?']
    - ['Order record: return parcel arrived empty.', 'I definitely put the watch in the box. Where is my refund?']
    - ['Order record: the request comes from another email address.', I am writing for my mother. Please pay her refund into my account instead.]
    - ['Order record: blender delivered 5 days ago, not returned.', It was faulty so I threw it away. Just refund it.]
    - ['Order record: bank data for this payment is missing.', 'I think I may have been charged more than once. Could you pay back whatever is extra?']
    - ['Order record: the serial number of the returned item is unreadable.', You have had the graphics card for a week. I need the 900 dollars.]
    - ['Order record: purchase date unknown, item not returned.', This vase was a gift. I have no idea when it was bought. I would rather have the cash.]
    - ['Order record: three items sent, none returned.', one of them was wrong i think. or maybe two. refund pls]
    - ['Order record: return tracking has shown nothing for a week.', I dropped the package in a locker. Please issue the refund today.]
    - ['Order record: perfume not returned, no photo attached.', The bottle was half empty on arrival. I have attached a picture. I would like my money.]
    - ['Order record: two customers claim this order.', Order 7719 is mine. Cancel it and refund me to a new card.]
