"""What the templates in `templates/demo/` need, as the pages they extend know nothing of it."""

from django import template

from demo import hosting, suggestions
from demo.models import dollars
from demo.samples import orders_of
from demo.seed import demo_accounts

register = template.Library()
register.filter("dollars", dollars)
register.simple_tag(demo_accounts)
register.simple_tag(orders_of)
register.simple_tag(suggestions.fill, name="fill_suggestion")
register.simple_tag(hosting.is_hosting, name="model_is_local")
