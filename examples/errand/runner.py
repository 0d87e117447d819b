"""A player for errand.toml. Run it with `townsfolk evaluate --agent runner:play --tasks errand.toml`."""

import re

import townsfolk as tf


def play(prompt: tf.TextPrompt) -> dict[str, object]:
    order = re.search(r"The cook wants (\d+) fish", prompt.text)
    if prompt.question == "Speak":
        return {"say": "Thank you." if order else "What does the cook want?", "acts": ["ask"]}
    if prompt.question == "HowMuch":
        return {"amount": int(order[1]) if order else 0}
    [who] = re.findall(r"Only (\w+) knows", prompt.text)
    wish = "fishing" if order else f"calling on {who}"
    option = re.search(rf"(\d+)\. {wish}", prompt.text)
    return {"option": int(option[1]) if option else 1}
