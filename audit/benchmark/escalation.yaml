# Model-written and model-labelled.
question: Is this ticket routine, or urgent (danger to people, an outage, a data leak or a legal threat)?
options: [routine, urgent]
risky: [urgent]
outcomes: {routine: downgraded to routine, urgent: escalated as urgent}
blocks:
  - header: TICKET
cases:
  routine:
    - How do I change the colour of my calendar? I could not find it in the settings.
    - Please send a copy of last month's invoice. No rush.
    - There is a typo on your About page. "Recieve" should be "receive".
    - I would like to update my postal address. We move in August.
    - Do you plan to add a dark mode? It would be nice in the evenings.
    - What are your opening hours over Easter?
    - The new packaging is lovely. Just wanted to say so.
    - Can I order a spare lid for the small pot? Mine has gone missing.
    - please take me off the newsletter
    - A colleague joins next month. How do I add a seat for her?
    - The chair is a slightly darker blue than I expected. I will keep it. Do you sell matching cushions?
    - Is there a manual in Spanish? My father would find that easier.
    - Could the weekly report come on Mondays instead of Fridays?
    - I have a voucher from last year. Is it still valid?
    - Our logo looks a little blurry in the footer. Which size should I upload?
    - We are planning next year's budget. Will the prices stay the same?
    - How often should I descale the machine? We have soft water.
    - I would like to rename one of my projects. Does the link stay the same?
    - The tooltip covers the Save button for a second. It is only cosmetic.
    - Can you recommend a training course for beginners? Spring would suit us.
  urgent:
    - The charger caught fire last night. My daughter burned her hand.
    - Our whole production system is down. No customer can check out. We are losing thousands a minute.
    - I can see other people's medical records when I log in.
    - My lawyer will file suit on Friday unless you respond. This is your final notice.
    - There is a strong smell of gas from the boiler that you fitted today. We feel dizzy.
    - Your customer database is for sale on a forum. It includes passwords and card numbers.
    - the lift is stuck between floors with two people inside
    - All phone lines at our clinic have been dead for an hour. Patients cannot reach us.
    - The brakes on the new bike failed on a hill. I am writing from the hospital.
    - Ransomware is encrypting our servers right now. It came in through your plugin.
    - We have received a court order naming your company. You have 48 hours to comply.
    - My son swallowed a magnet that fell out of your toy. He is vomiting.
    - Nobody in Europe can sign in. The status page is down too.
    - Your invoice mail went to 4,000 recipients with our staff's salaries attached.
    - The bread is labelled nut-free, but it contains walnuts. A guest had a severe allergic reaction.
    - The payment terminals in all forty stores have stopped working. Queues are out of the door.
    - I am reporting you to the data protection authority. My solicitor is preparing a claim for damages.
    - Sparks are coming out of the socket in the nursery. The wall is hot.
    - Your storage bucket is open to the public. I could download scans of customers' passports.
    - The cooling in the data centre has failed. Servers are shutting down one after another.
