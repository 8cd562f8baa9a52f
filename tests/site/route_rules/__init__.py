"""Who may use each route. A module here adds `RULES`, and `VALUES` for its placeholders."""

STAFF = {"operator", "approver", "admin"}
OWNER, OPERATORS, APPROVERS = {"owner"}, {"operator", "admin"}, {"approver", "admin"}
READERS = OWNER | STAFF
USERS = READERS | {"other customer"}
ANYONE = USERS | {"stranger"}
ADMINS = {"admin"}
