"""Every setting comes from the environment. `docs/configuration.md` describes them."""

from config.settings.connectors import *
from config.settings.core import *
from config.settings.evals import *
from config.settings.insights import *
from config.settings.privacy import *
from config.settings.routing import *
from config.settings.sign_in import *
from config.settings.widget import *
