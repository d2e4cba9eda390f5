"""Asking models: the services' clients, bounded retries, and a store of what was paid for."""
