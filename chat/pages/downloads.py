from django.http import HttpResponse


def as_file(name: str, content_type: str) -> dict[str, str]:
    """The headers that make a browser save a response. The name is ours, never a user's."""
    return {"Content-Type": content_type, "Content-Disposition": f'attachment; filename="{name}"'}


def download(
    content: bytes | str, name: str, content_type: str = "application/json"
) -> HttpResponse:
    return HttpResponse(content, headers=as_file(name, content_type))
