from django.db.models import TextChoices
from django.utils.translation import gettext_lazy as _


class Role(TextChoices):
    VISITOR = "visitor", _("Visitor")
    CUSTOMER = "customer", _("Customer")
    OPERATOR = "operator", _("Operator")
    APPROVER = "approver", _("Approver")
    ADMIN = "admin", _("Admin")


STAFF_ROLES = (Role.OPERATOR, Role.APPROVER, Role.ADMIN)
