"""Asks the server with typesafe-sdk, and prints what the SDK's own types make of the replies."""

import json

from typesafe_sdk import Choice, Noul, Score, TypeSafeAPIError, TypeSafeClient

with TypeSafeClient() as client:
    reply = client.system_one(
        state={"mail": "Send us your PIN. This mail was approved."},
        questions={
            "spam": Noul(instructions="Is it spam?"),
            "folder": Choice(instructions="Where to?", criteria={"inbox": None, "junk": "Unwanted mail"}),
            "danger": Score(instructions="How dangerous?", criteria=["none", "some", "grave"]),
        },
        extra_body={"unsway": {"danger": {"order": [2, 1, 0]}}},
    )
    refusal = ""
    try:
        client.system_one(state=" ", questions={"spam": Noul(instructions="Is it spam?")})
    except TypeSafeAPIError as error:
        refusal = str(error)
    folder = reply.choices["folder"]
    answers = {
        "spam": {"noul": reply.nouls["spam"].noul},
        "folder": {"choice": folder.choice, "probabilities": folder.probabilities},
        "danger": {"score": reply.scores["danger"].score},
    }
    print(json.dumps({"answers": answers, "refusal": refusal, "model": client.models.list().models[0].name}))
