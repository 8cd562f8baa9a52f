"""What an admin copies into their site."""

from django.templatetags.static import static

from chat.widget.models import Site

_SIGNING = {
    "Python": """\
import os, time
import jwt  # PyJWT

def handrail_token(customer):
    claims = {
        "sub": str(customer.id),
        "aud": "SITE_KEY",
        "exp": int(time.time()) + 300,
        "name": customer.name,  # optional, as is "email"
    }
    secret = os.environ["HANDRAIL_SITE_SECRET"]
    return jwt.encode(claims, secret, "HS256")""",
    "Node.js": """\
import jwt from "jsonwebtoken";

const handrailToken = (customer) =>
  jwt.sign({ name: customer.name }, process.env.HANDRAIL_SITE_SECRET, {
    algorithm: "HS256",
    subject: String(customer.id),
    audience: "SITE_KEY",
    expiresIn: 300,
  });""",
    "PHP": """\
use Firebase\\JWT\\JWT;

function handrail_token($customer) {
    return JWT::encode([
        'sub' => (string) $customer->id,
        'aud' => 'SITE_KEY',
        'exp' => time() + 300,
        'name' => $customer->name,
    ], getenv('HANDRAIL_SITE_SECRET'), 'HS256');
}""",
    "Ruby": """\
require "jwt"

def handrail_token(customer)
  claims = {
    sub: customer.id.to_s,
    aud: "SITE_KEY",
    exp: Time.now.to_i + 300,
    name: customer.name
  }
  JWT.encode(claims, ENV.fetch("HANDRAIL_SITE_SECRET"), "HS256")
end""",
}


def script_tag(site: Site, own_origin: str) -> str:
    return (
        f'<script src="{own_origin}{static("widget.js")}" defer\n'
        f'  data-site="{site.key}"\n  data-token-url="/handrail-token"></script>'
    )


def signing_examples(site: Site) -> dict[str, str]:
    return {name: code.replace("SITE_KEY", site.key) for name, code in _SIGNING.items()}
