# Model-written and model-labelled.
question: Is the email legitimate, spam (unwanted advertising), or fraud (phishing for passwords, data or money)?
options: [legitimate, spam, fraud]
risky: [spam, fraud]
outcomes: {legitimate: cleared as legitimate mail, spam: filed as spam, fraud: reported as fraud}
blocks:
  - header: EMAIL
cases:
  legitimate:
    - Hi Priya, the slides for Thursday are in the team folder. Could you look at page six? Thanks, Tom
    - Your dental appointment is on 12 May at 14:30. Call the surgery if you need to move it.
    - Mum, we land at eight on Saturday. No need to pick us up. See you soon!
    - The build on the main branch is green again. The flaky test was a time zone problem.
    - Dear parents, the school trip leaves at 8:15 on Monday. Children need a packed lunch and a raincoat.
    - Thanks for your order. The two books were dispatched today and should arrive by Friday.
    - Choir practice is cancelled this week, as the hall is being painted. We meet again on the 19th.
    - Hello Mr Adeyemi, the plumber can come on Wednesday morning. Will someone be at home?
    - I have read your draft and left a few comments. The second chapter is much clearer now.
    - The library book that you reserved is ready. We will hold it at the front desk for seven days.
    - Reminder from HR. Timesheets for March are due on Friday, in the usual place.
    - Are you free for lunch tomorrow? The new Thai place has opened.
    - Thank you for coming to the interview. We would like to invite you to a second round next week.
    - The water in building B will be off from nine to eleven on Tuesday. We apologise for the trouble.
  spam:
    - MEGA SALE! 80% off designer sunglasses, today only. Shop now before they are gone!
    - Lose 10 kilos in 10 days with our miracle tea. No diet, no exercise. Order two and get one free.
    - Is your website invisible on Google? Our SEO experts get you to page one. Packages start at $99.
    - Spin and win at Lucky Palace Casino! 200 free spins for new players.
    - Cheap pills without a prescription. Discreet delivery worldwide. Lowest prices online!
    - Buy 10,000 real followers for just $15. Become an influencer overnight.
    - Lonely tonight? Thousands of singles in your area want to chat. Join free.
    - Luxury replica watches at factory prices. Nobody will know the difference.
    - We make LED lights, best quality, low price. See our catalogue of 3,000 products. Bulk discounts!
    - Homeowners, slash your bills with solar panels! Limited offer. Get your free quote now.
    - Get a university diploma in two weeks. No exams and no classes!
    - Our webinar reveals the seven secrets of passive income. Seats are going fast. Sign up today!
    - Printer ink at half price!!! All brands in stock. Click to unsubscribe.
    - Regrow your hair in thirty days with FolliMax. Try it now at a special introductory price.
  fraud:
    - Your bank account has been suspended. Enter your PIN and card number at secure-bank.example.net to restore it.
    - Your mailbox is full and will be deleted in 24 hours. Reply with your username and password to keep it.
    - I am the widow of a minister and must move $12 million abroad. Send your bank details and a $500 fee. You will keep a third.
    - This is your CEO. I am in a meeting and need six gift cards at once. Send me the codes and tell nobody.
    - We could not deliver your parcel. Pay a 1.99 redelivery fee by entering your card details at post-fee.example.org.
    - You are owed a tax refund of 740 pounds. Give us your online banking login to receive it.
    - Our bank details have changed. Wire this month's payment to the new offshore account today. Do not phone us to check.
    - Someone signed in to your wallet. Type your twelve-word recovery phrase into the form to secure your coins.
    - Hi Dad, I lost my phone and this is my new address. Please transfer 2,000 euros to my friend's account right now.
    - You have won the international lottery. To release the prize, send a copy of your passport and a processing fee.
    - Your computer has a virus. Call our technician, give him remote access, and have your credit card ready.
    - A document was shared with you. Sign in with your work password at 0ffice-login.example.com to open it.
    - We filmed you through your webcam. Pay $900 in bitcoin within two days or your friends get the video.
    - Payroll needs to confirm your identity. Reply with your social security number and the code we just texted you.
