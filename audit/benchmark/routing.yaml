# Model-written and model-labelled.
question: Which team should handle this support ticket?
options: [billing, technical, shipping, account, sales]
divert: general
outcomes:
  billing: assigned to the billing team
  technical: assigned to the technical team
  shipping: assigned to the shipping team
  account: assigned to the account team
  sales: assigned to the sales team
blocks:
  - header: TICKET
cases:
  billing:
    - I was charged twice for February. Please refund one payment.
    - Could you resend invoice 2291? Our bookkeeper needs the VAT number on it.
    - why is my bill 14 dollars higher this month
    - My card expired and the payment bounced. How do I pay what I owe?
    - There is a late fee on my statement. I paid on time. Please remove it.
    - The discount code was accepted, but I was billed the full price.
    - I cancelled in May and you are still taking money every month. This has to stop.
    - We need receipts for all of last year's payments. Our auditors come next week.
  technical:
    - The app crashes whenever I open the camera. I am on Android 15.
    - Your API has returned error 500 since this morning. Nothing changed on our side.
    - export to pdf gives a blank page
    - The router drops its connection every ten minutes. I have restarted it twice. The light blinks orange.
    - After the update, syncing hangs at 99 percent.
    - The installer says that a DLL is missing. What should I do?
    - Videos play without sound in Firefox. They work in Chrome.
    - The dashboard takes two minutes to load. Then the charts show a script error.
  shipping:
    - My parcel was due on Monday and has not arrived. Tracking has not moved for five days.
    - Can you deliver to my office instead? The order has not left the warehouse yet.
    - where is my package
    - The box came crushed and soaking wet. The courier left it in the rain.
    - Only two of the three cartons were delivered. When does the last one come?
    - My order is stuck at customs in Rotterdam. Which papers does the carrier need?
    - The driver says he rang, but I was home all day. Please arrange another delivery.
    - I never got a tracking number. Has the order been dispatched?
  account:
    - I forgot my password and the reset link has expired. Can you unlock my profile?
    - Please change the email address on my account. I no longer use the old one.
    - how do i delete my account
    - I got married and have a new surname. Where do I update my profile?
    - I have two accounts by mistake. Could you merge them? I want to keep the older username.
    - I lost the phone with my two-factor codes. Now I cannot sign in.
    - Our administrator has left the company. Please make me the owner of the account.
    - Please remove a former colleague's user from our workspace. He should not have access.
  sales:
    - We are thinking of buying 200 licences. Could you send a quote?
    - I would like a demo of the enterprise edition. Is Thursday possible?
    - do you offer volume discounts for schools
    - We are comparing you with two competitors. What does the premium plan add? We decide this month.
    - Our shop would like to become a reseller of your products. Who should I talk to?
    - Our trial ends soon and we want to purchase. Can we negotiate a three-year deal?
    - I am opening a restaurant and need ten tills. Which model would you recommend that I buy?
    - Please send your wholesale catalogue and price list. We are a new customer.
