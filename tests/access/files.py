from tests.access.rules import READERS, Rule, one

RULES = [Rule("files:download", READERS, args=one)]
