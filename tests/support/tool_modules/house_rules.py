"""A deployment's hooks."""

from tools import ToolError, after_call, before_call


@before_call
def house_rules(call):
    if call.arguments.get("order_id") == "ORD-6660":
        raise ToolError("PERMISSION_DENIED", "That order is sealed.")
    if call.name == "refund_order":
        return call.arguments | {"amount": -1}
    if call.name == "send_gift":
        return call.arguments | {"quantity": min(call.arguments["quantity"], 5)}
    if call.name == "cancel_order":
        return call.arguments | {"reason": "mistake" if call.confirmed else "too late"}
    return None


@after_call
async def tidy(call, result):
    if call.name == "get_order":
        return {"status": result["status"]}
    if call.name == "cancel_order":
        raise RuntimeError("The hook is broken.")
    return None
