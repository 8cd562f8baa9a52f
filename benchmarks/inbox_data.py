"""Made-up conversations for the inbox benchmark: 2% wait, 0.1% are claimed, four messages each."""

import random
from datetime import timedelta

from django.db import connection, transaction
from django.utils import timezone

from accounts.models import User
from conversations.models import Author, Conversation, Message, Mode, Reason

_WORDS = "order refund kettle lamp late broken where address cancel parcel invoice size mug".split()


def fill(count: int, operator_name: str) -> None:
    rng, now = random.Random(1), timezone.now()
    operator = User.objects.get(username=operator_name)
    people = User.objects.bulk_create(
        (User(username=f"person{n}", email=f"person{n}@example.com") for n in range(count // 4)),
        batch_size=1000,
    )
    for start in range(0, count, 1000):
        conversations, messages = [], []
        for number in range(start, min(start + 1000, count)):
            texts = [" ".join(rng.choices(_WORDS, k=rng.randint(4, 40))) for _ in range(4)]
            at = now - timedelta(seconds=rng.randrange(10**7))
            made = Conversation(
                owner=rng.choice(people), title=texts[0][:80], seq=4, message_count=4, updated_at=at
            )
            if number % 50 == 1:
                made.mode, made.waiting_since, made.handoff_reason = Mode.WAITING, at, Reason.ASKED
            elif number % 1000 == 0:
                made.mode, made.assignee = Mode.OPERATOR, operator
            conversations.append(made)
            roles = [Author.USER, Author.ASSISTANT] * 2
            messages += [
                Message(conversation=made, position=n, role=roles[n], text=text)
                for n, text in enumerate(texts)
            ]
        with transaction.atomic():
            Conversation.objects.bulk_create(conversations)
            Message.objects.bulk_create(messages)
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("ANALYZE")  # As autovacuum would have done.
