"""A real Neo4j server on loopback. `.ci/neo4j-server` fetches it."""

import os
import secrets
import subprocess
from pathlib import Path

from tests.support.parts import missing, program
from tests.support.redis import free_port

_CONFIGURATION = """
server.memory.pagecache.size={cache}m
db.tx_log.preallocate=false
db.transaction.monitor.check.interval=100ms
dbms.security.auth_lock_time=0s
server.bolt.tls_level=OPTIONAL
dbms.ssl.policy.bolt.enabled=true
dbms.ssl.policy.bolt.client_auth=NONE
"""
# A short-lived server never earns back the optimising compiler's time.
_JAVA_OPTIONS = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xms256m", "-XX:-UsePerfData")


class Neo4jServer:
    """Keeps its data folder, port and password across `kill` and `start`. It dies with the process that started it."""

    user = "volks"

    def __init__(self, folder, megabytes=512):
        self.folder = Path(folder)
        self.port = free_port()
        self.password = secrets.token_hex(12)
        self.certificate = self.folder / "certificates/bolt/public.crt"
        self.process = None
        classpath = os.environ.get("TEST_NEO4J_CLASSPATH") or missing("Neo4j (.ci/neo4j-server)")
        self._java = [program("java"), *_JAVA_OPTIONS, f"-Xmx{megabytes}m", "-classpath", classpath, "Server"]
        self.certificate.parent.mkdir(parents=True)
        (self.folder / "neo4j.conf").write_text(_CONFIGURATION.format(cache=megabytes // 2))
        request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1"
        command = [program("openssl"), *request.split(), "-keyout", "private.key", "-out", self.certificate.name]
        subprocess.run(command, cwd=self.certificate.parent, check=True, capture_output=True)

    @property
    def url(self):
        """For VOLKS_NEO4J_URL. The timeout is long because a new server on a busy machine is slow."""
        return f"bolt://{self.user}:{self.password}@127.0.0.1:{self.port}?timeout=120"

    def start(self):
        """Returns once the server answers. Does nothing while it runs."""
        if self.process and self.process.poll() is None:
            return
        command = [*self._java, str(self.folder), str(self.port), self.user, self.password]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        assert "ready\n" in self.process.stdout, f"Neo4j did not start; see {self.folder}/logs"

    def kill(self):
        """With SIGKILL."""
        if self.process:
            with self.process:
                self.process.kill()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()
