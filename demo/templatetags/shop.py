"""What the templates in `templates/demo/` need, as the pages they extend know nothing of it."""

from django import template

from demo import carrier, hosting, suggestions, tour
from demo.history import keeping
from demo.models import dollars
from demo.samples import orders_of
from demo.seed import demo_accounts, is_sample

register = template.Library()
register.filter("dollars", dollars)
register.filter(is_sample)
register.simple_tag(carrier.is_down, name="carrier_is_down")
register.simple_tag(demo_accounts)
register.simple_tag(orders_of)
register.simple_tag(suggestions.fill, name="fill_suggestion")
register.simple_tag(hosting.is_hosting, name="model_is_local")
register.simple_tag(keeping.is_present, name="has_sample_history")
register.simple_tag(tour.progress, name="tour_progress")
