from tests.site.route_rules import ANYONE

RULES = {"POST language/": ANYONE}
