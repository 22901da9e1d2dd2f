from django.apps import AppConfig
from django.db.backends.signals import connection_created


class StoreConfig(AppConfig):
    name = "sigtrack.store"

    def ready(self) -> None:
        from sigtrack.store.cache import watch_writes

        connection_created.connect(watch_writes)
