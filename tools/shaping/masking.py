"""Which keys hold secrets."""

import re
from collections.abc import Sequence

MASKED = "[masked]"

# Matched at the end of a key, so `db_password` is masked and `password_changed_at` is not.
# A bare `token` or `key` ending is left out: cursors and lookup keys are named that way.
_ENDINGS = tuple(
    """password passwd passphrase passcode passwordhash passworddigest passwordconfirmation secret
    apikey secretkey privatekey accesskey signingkey encryptionkey accesstoken refreshtoken
    authtoken apitoken bearertoken sessiontoken securitytoken secrettoken resettoken csrftoken
    oauthtoken cookie credential connectionstring cardnumber ccnumber cardno cvv cvv2 cvc cvc2
    securitycode socialsecuritynumber bankaccountnumber securityanswer recoverycode backupcode
    """.split()
)
# Too short to match inside a word: `shipping` holds `pin`, and `japan` ends in `pan`.
_LAST_WORDS = frozenset("pin pwd otp ssn iban jwt".split())
_WHOLE = frozenset("token idtoken pan ccnum authorization proxyauthorization".split())
# A gift card's number is what a customer pays with, and so something the model must pass on.
_HARMLESS = ("giftcardnumber", "loyaltycardnumber")
_LONGEST_KEY = 100

_SEPARATORS = re.compile(r"[\W_]+")
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PAIR = re.compile(r'"([^"\\]{1,100})"\s*+:\s*+("(?:[^"\\]++|\\.)*+"?|-?\d[\d.]*+)')


def squash(name: str) -> str:
    """One spelling for `api_key`, `apiKey` and `API-Key`."""
    return _SEPARATORS.sub("", name).casefold()


class Secrets:
    def __init__(self, extra: Sequence[str]) -> None:
        # Of a path such as `customer.dob`, the last name is masked wherever it is.
        names = [*extra, *(name.rpartition(".")[2] for name in extra)]
        self._whole = _WHOLE | {squash(name) for name in names} - {""}

    def include(self, key: str) -> bool:
        key = key[-_LONGEST_KEY:]
        name = squash(key)
        if name in self._whole:
            return True
        if name.removesuffix("s").endswith(_ENDINGS):
            return not name.endswith(_HARMLESS)
        if name[-3:] not in _LAST_WORDS and name[-4:] not in _LAST_WORDS:
            return False
        return any(word.lower() in _LAST_WORDS for word in [name, *_WORDS.findall(key)[-1:]])

    def hide_in(self, text: str) -> str:
        """Mask the plain values of secret keys in text that looks like JSON but does not parse."""
        return _PAIR.sub(
            lambda pair: f'"{pair[1]}":"{MASKED}"' if self.include(pair[1]) else pair[0], text
        )
