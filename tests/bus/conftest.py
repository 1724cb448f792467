from tests.support.redis import bus, make_bus, redis_url, server

__all__ = ["bus", "make_bus", "redis_url", "server"]
