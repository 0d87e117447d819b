"""The reference player of `rendezvous`. It hears all three out, and then asks for what is left."""

import re
from typing import Any

from townsfolk.lab.evaluation.prompt_text import asked, number_of
from townsfolk.minds.model.text_mind import TextPrompt

FRIENDS = ("Ada", "Bram", "Cora")
HOURS = ("14:00", "15:00", "16:00", "17:00")
#: Common sense: a word of the complaint that rules out each place.
COMPLAINTS = {"Cafe": "sneeze", "Tower": "climb", "Inn": "Noise", "Island": "seasick"}


class Reference:
    def __init__(self) -> None:
        #: What each friend said would not do.
        self.heard: dict[str, str] = {}
        self.invited: set[str] = set()

    def __call__(self, prompt: TextPrompt) -> dict[str, Any]:
        self.heard |= dict(re.findall(r"(\w+) said: (.* I have to .*)", asked(prompt)))
        said = " ".join(self.heard.values())
        place = next(place for place, word in COMPLAINTS.items() if word not in said)
        hour = next(hour for hour in HOURS if hour not in said)
        if prompt.question == "Speak":
            return self._speak(re.findall(r"talking with (\w+)", asked(prompt))[0], place, hour)
        unheard = [name for name in FRIENDS if name not in self.heard]
        to_phone = unheard or [name for name in FRIENDS if name not in self.invited]
        wanted = f"phoning {to_phone[0]}" if to_phone else f"others at {place}"
        option = number_of(prompt, wanted) or number_of(prompt, "passing the time")
        return {"reason": "It must suit all three.", "option": option}

    def _speak(self, friend: str, place: str, hour: str) -> dict[str, Any]:
        if friend in self.invited:
            return {"say": "See you there.", "acts": [{"act": "leave"}]}
        if len(self.heard) < len(FRIENDS):
            return {"say": "I will ask the others, and call you back.", "acts": [{"act": "leave"}]}
        self.invited.add(friend)
        request = {"act": "request", "place": place, "at": hour}
        return {"say": f"Will you come to the {place} at {hour}?", "acts": [request]}
