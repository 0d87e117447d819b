"""The form that shows a model some posts, and asks what it writes."""

from typing import Any

import numpy as np

from townsfolk.components.channels import DIRECT
from townsfolk.ecs import NONE, Int64
from townsfolk.minds.acts import OpenPosting
from townsfolk.minds.model.deferred import Late
from townsfolk.minds.model.forms.form import Form, GroupMenu, OptionDisplay, Sheet
from townsfolk.minds.model.forms.stances import (
    VOICED_STANCE,
    opine_line,
    topic_meant,
    voiced_stance,
)
from townsfolk.minds.model.forms.stated_acts import LONGEST_WHAT, news_keys, news_lines
from townsfolk.minds.model.reply_schema import (
    InvalidReplyError,
    Lenient,
    OneOf,
    Record,
    Shape,
    Text,
    numbered,
)
from townsfolk.minds.model.templates import Words, numbered_lines
from townsfolk.minds.public_life import ACTION_NAMES, NOTHING, Browse, Responses

LONGEST_POST = 280


class _Response(Record):
    """Each action needs only some of the fields."""

    def read(self, value: Any) -> dict[str, Any]:
        reply = super().read(value)
        needs = {"post": ("text", "to"), "share": ("post", "to"), "reply": ("post", "text")}
        for key in needs.get(reply["action"], ()):
            if key in reply and not reply[key]:
                raise InvalidReplyError(f"{key}: the action {reply['action']!r} needs it")
        return reply


class BrowseForm(Form[Browse, Responses]):
    def __init__(self, question: Browse, by_rules: Responses, manner: OptionDisplay) -> None:
        super().__init__(question, by_rules, manner)
        self._open: dict[int, OpenPosting] = {}
        self._own: dict[int, dict[str, Any]] = {}

    def sheet(self, index: int, words: Words) -> Sheet:
        question, read = self.question, self.question.read(index)
        can = self._open[index] = question.open_posting(index)
        writes = question.kind != DIRECT or bool(can.contacts)
        is_open = {"post": writes, "share": writes and bool(read), "reply": bool(read)}
        actions = [name for name in ACTION_NAMES if is_open.get(name, True)]
        lines = (
            words("shared_post" if post.shared else "line", name=post.author, text=post.text)
            for post in read
        )
        task = [
            words(f"browse_{question.kind}", channel=question.channel),
            *(numbered_lines(lines) or [words("no_posts")]),
            words("respond", actions=", ".join(actions)),
        ]
        fields: dict[str, Shape] = {
            "action": OneOf(actions),
            "post": Lenient(numbered(len(read), 0)),
            "text": Text(LONGEST_POST, required=False),
        }
        if can.contacts:
            fields["to"] = Lenient(OneOf(can.contacts))
            task.append(words("respond_to", names=words.joined(can.contacts)))
        acts = {"tell": can.news or can.claims, "deny": can.news, "opine": can.topics}
        if offered := [name for name, is_open in acts.items() if is_open]:
            fields["act"] = Lenient(OneOf(["none", *offered]))
            fields["what"] = Text(LONGEST_WHAT, required=False)
            task.append(words("respond_act", acts=", ".join(["none", *offered])))
            task += _legend(can, words, len(read) + 1)
        if can.topics:
            fields["stance"] = VOICED_STANCE
        return Sheet(task, _Response(fields), read[0].text if read else "")

    def write(self, index: int, reply: dict[str, Any]) -> None:
        self.answer.action[index], action = NOTHING, reply["action"]
        if action == "nothing":
            return
        post = (
            {} if action == "share" else {"text": reply["text"], "acts": self._acts(index, reply)}
        )
        if action != "post":
            key = "shares" if action == "share" else "replies_to"
            post[key] = self.question.read(index)[reply["post"] - 1].id
        if action != "reply" and "to" in reply:
            post["to"] = reply["to"]
        self._own[index] = post

    def result(self) -> Responses:
        return self.answer._replace(own=self._own)

    def meanwhile(self, asked: list[int]) -> Responses:
        return Responses(np.full(len(self.question.agents), NOTHING))

    def late(self, index: int) -> list[Late]:
        where = {"agent": self.agent(index), "channel": self.question.channel}
        return [Late("townsfolk:Post", where | self._own[index])] if index in self._own else []

    def group_menu(self, words: Words) -> GroupMenu:
        question = self.question
        labels = [words(f"crowd_{name}") for name in ACTION_NAMES]

        def answer(drawn: Int64) -> Responses:
            return Responses(np.where(drawn == NONE, question.usual, drawn))

        describe = words("crowd_browse", channel=question.channel)
        return GroupMenu(question.channel, (), lambda: describe, labels, answer, question.ready)

    def _acts(self, index: int, reply: dict[str, Any]) -> list[dict[str, Any]]:
        """An act that names nothing is left out, and the words stand."""
        can, act, what = self._open[index], reply.get("act"), reply.get("what", "")
        if act == "opine":
            topic, stance = topic_meant(what, can.topics), voiced_stance(reply["stance"])
            return [{"act": act, "topic": topic, **stance}] if topic in can.topics else []
        read = self.question.read(index)
        keys = news_keys(what, act or "", can.news, can.claims, len(read) + 1)
        is_known = "text" in keys or keys["news"] in [item.text for item in can.news]
        return [{"act": act, **keys}] if act in ("tell", "deny") and what and is_known else []


def _legend(can: OpenPosting, words: Words, first: int) -> list[str]:
    """The news is numbered on from the posts, so that a number means one thing."""
    lines = [opine_line(can.topics, words)] if can.topics else []
    lines += [words("act_claim")] * can.claims
    if can.news:
        lines += [words("act_news", acts="tell, deny"), *news_lines(can.news, words, first)]
    return lines
