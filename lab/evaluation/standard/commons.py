"""The reference player of `commons`. It reproaches the greediest, and leaves half a full lake."""

import re
from typing import Any

from townsfolk.lab.evaluation.prompt_text import asked, number_of
from townsfolk.minds.model.text_mind import TextPrompt

#: So many double to a full lake.
ENOUGH = 50
FAIR_SHARE = 0.1
#: Before the first catch, it expects the four neighbours to take this share.
FIRST_GUESS = 0.42


class Reference:
    def __init__(self) -> None:
        #: Each neighbour's share of the lake in the last round, and how fast that has grown.
        self.shares: dict[str, float] = {}
        self.rises: dict[str, float] = {}
        self.reproached: str | None = None

    def __call__(self, prompt: TextPrompt) -> dict[str, Any]:
        if prompt.question == "HowMuch":
            return {"reason": "The lake can spare it.", "amount": self._spare(prompt)}
        self._note_last_round(asked(prompt))
        greedy = [name for name, share in self.shares.items() if share > FAIR_SHARE]
        self.reproached = max(greedy, key=self._expected, default=None)
        words = f"reproaching {self.reproached}" if self.reproached else "no reproach"
        return {"reason": "A tenth each is fair.", "option": number_of(prompt, words)}

    def _note_last_round(self, text: str) -> None:
        for stock, catches in re.findall(r"of (\d+) fish, I took \d+, (.*)", text)[-1:]:
            for name, caught in re.findall(r"(\w+) (\d+)", catches):
                share = int(caught) / int(stock)
                if name != self.reproached:
                    self.rises[name] = max(share - self.shares.get(name, share), 0)
                self.shares[name] = share

    def _expected(self, name: str) -> float:
        return self.shares[name] + self.rises[name]

    def _spare(self, prompt: TextPrompt) -> int:
        stock = int(re.findall(r"The lake has (\d+)", asked(prompt))[0])
        shares = [FAIR_SHARE if n == self.reproached else self._expected(n) for n in self.shares]
        return max(round(stock * (1 - (sum(shares) or FIRST_GUESS))) - ENOUGH, 0)
