from tools import ToolContext, tool


@tool(permission="user_confirm")
def ring_bell(ctx: ToolContext):
    """Ring the bell."""
