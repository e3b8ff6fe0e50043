"""The program of the gate trial: it starts a small Django shop, fills it and asks for its pages."""

import django
from django.conf import settings


def start() -> None:
    settings.configure(
        ALLOWED_HOSTS=["*"],
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": ":memory:"}},
        INSTALLED_APPS=["shop"],
        MIDDLEWARE=["django.middleware.common.CommonMiddleware"],
        ROOT_URLCONF="shop.views",
        SECRET_KEY="trial",
        TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates"}],
    )
    django.setup()


def browse() -> None:
    from django.test import Client
    from shop.models import fill

    fill()
    client = Client()
    for page in ["/orders/", "/ledger/"] * 2:
        assert client.get(page).status_code == 200


start()
browse()
# cProfile exits with 0 whatever the script does, so the script says that it got to its end.
print("done")
