"""More tools than one request offers, in scenes that share no words but for one pair."""

import json
import os

from tools import ToolContext, scene, tool

SCENES = {
    "parcels": "track_parcel redirect_parcel insure_parcel weigh_parcel label_parcel",
    "garden": "water_plants prune_roses mow_lawn sow_seeds rake_leaves",
    "music": "play_song tune_guitar list_albums mix_tracks record_choir",
    "hotels": "book_stay rate_hotel",
    "cabins": "book_stay_too rate_cabin",
}


def record(ctx, name, **arguments):
    with open(os.environ["TEST_LEDGER"], "a") as ledger:
        ledger.write(json.dumps({"tool": name, "user": ctx.user.username, **arguments}) + "\n")


def _add(name, scene_name):
    def run(ctx: ToolContext):
        record(ctx, name)
        return "Fine."

    run.__doc__ = name.removesuffix("_too").replace("_", " ").capitalize() + "."
    examples = ["I want to book a stay"] if name.startswith("book") else []
    tool(permission="readonly", scene=scene_name, name=name, examples=examples)(run)


for _scene, _names in SCENES.items():
    scene(_scene, description=f"About {_scene}.", instructions=f"You handle {_scene}.")
    for _name in _names.split():
        _add(_name, _scene)

scene("vault", description="For staff.", audience="staff")
_add("open_vault", "vault")


@tool(permission="readonly", scene="parcels", cache_seconds=60)
def get_postage(ctx: ToolContext, grams: int = 100):
    """Get the postage of a parcel."""
    record(ctx, "get_postage", grams=grams)
    return {"stamp_id": f"STAMP-{grams}", "for": ctx.user.username}


@tool(permission="user_confirm", scene="parcels", receipt="The stamp {stamp_id} is bought.")
def buy_stamp(ctx: ToolContext, stamp_id: str, price: float = 1, buyer: str = ""):
    """Buy a stamp for a parcel."""
    record(ctx, "buy_stamp", stamp_id=stamp_id, buyer=buyer)
    return "Bought."
