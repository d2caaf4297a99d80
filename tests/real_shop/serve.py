"""Serves django-oscar with its stock pages on loopback, from a fresh database in the given folder.

Prints its port once it is ready, and ends when its standard input closes.
"""

import shutil
import sys
import threading
from decimal import Decimal
from pathlib import Path
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIServer, make_server

import django
import oscar
import oscar.defaults
from django.apps import apps
from django.conf import settings
from django.contrib.staticfiles.handlers import StaticFilesHandler
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.urls import URLResolver, include, path

GOODS = {"Brass Shackle": "6.40", "Manila Rope": "23.75", "Storm Lantern": "41.00"}
urlpatterns: list[URLResolver] = []


class Server(ThreadingMixIn, WSGIServer):
    daemon_threads = True


def configure(folder: Path) -> None:
    processors = [
        "django.template.context_processors.request",
        "django.contrib.auth.context_processors.auth",
        "django.contrib.messages.context_processors.messages",
        "oscar.apps.search.context_processors.search_form",
        "oscar.apps.checkout.context_processors.checkout",
        "oscar.core.context_processors.metadata",
    ]
    ours = {
        "SECRET_KEY": "only for this test",
        "ALLOWED_HOSTS": ["127.0.0.1"],
        "ROOT_URLCONF": __name__,
        "SITE_ID": 1,
        "STATIC_URL": "/static/",
        "MEDIA_URL": "/media/",
        "MEDIA_ROOT": folder,
        "INSTALLED_APPS": [*oscar.INSTALLED_APPS, "sorl.thumbnail"],
        "DATABASES": {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": folder / "shop.sqlite"}},
        "HAYSTACK_CONNECTIONS": {
            "default": {"ENGINE": "haystack.backends.whoosh_backend.WhooshEngine", "PATH": str(folder / "index")}
        },
        "MIDDLEWARE": [
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.middleware.csrf.CsrfViewMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
            "oscar.apps.basket.middleware.BasketMiddleware",
        ],
        "TEMPLATES": [
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "APP_DIRS": True,
                "OPTIONS": {"context_processors": processors},
            }
        ],
        "OSCAR_SHOP_NAME": "Chandlery",
        "OSCAR_ALLOW_ANON_CHECKOUT": True,
    }
    stock = {name: value for name, value in vars(oscar.defaults).items() if name.isupper()}
    settings.configure(**stock | ours)
    django.setup()
    urlpatterns.append(path("", include(apps.get_app_config("oscar").urls[0])))
    shutil.copy(Path(oscar.__file__).parent / "static/oscar/img/image_not_found.jpg", folder)


def seed() -> None:
    # Making the tables outright is many times faster than replaying their migrations.
    settings.MIGRATION_MODULES = dict.fromkeys(apps.app_configs)
    call_command("migrate", run_syncdb=True, verbosity=0)
    kind = apps.get_model("catalogue", "ProductClass").objects.create(name="Gear")
    supplier = apps.get_model("partner", "Partner").objects.create(name="Ropewalk")
    for title, price in GOODS.items():
        product = kind.products.create(title=title)
        product.stockrecords.create(partner=supplier, partner_sku=title, price=Decimal(price), num_in_stock=9)
    call_command("update_index", verbosity=0)


def main() -> None:
    configure(Path(sys.argv[1]))
    seed()
    server = make_server("127.0.0.1", 0, StaticFilesHandler(get_wsgi_application()), Server)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_port, flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    main()
