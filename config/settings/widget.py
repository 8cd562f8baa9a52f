"""The chat on other sites."""

from config import environment as env

WIDGET_SESSION_TTL = env.seconds("HANDRAIL_WIDGET_SESSION_TTL", 3600)
VISITOR_TTL = env.seconds("HANDRAIL_VISITOR_TTL", 7 * 86400)
VISITOR_MESSAGE_RATE = env.rate("HANDRAIL_VISITOR_RATE_LIMIT", "60/hour")
VISITORS_PER_ADDRESS = env.rate("HANDRAIL_VISITORS_PER_ADDRESS", "10/hour")
VISITORS_PER_SITE = env.rate("HANDRAIL_VISITORS_PER_SITE", "300/hour")
