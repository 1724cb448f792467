"""A whole deployment on loopback, in which every part can be killed: Redis, two Ray nodes and `volks up`."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil

from tests.support.command import in_background
from tests.support.processes import eventually, is_alive
from tests.support.redis import custom_redis, free_port

# Starts a head node; then each line of input adds a node, and is answered with the pid of that node's raylet.
RAY_NODES = """
import os, sys
from volks.runtime.private_ray import confine_ray_to_this_machine
confine_ray_to_this_machine()
from ray.cluster_utils import Cluster
node = dict(num_cpus=1, num_gpus=0, resources={"TPU": 0}, object_store_memory=80 * 2**20)
cluster = Cluster(initialize_head=True, head_node_args=dict(node, include_dashboard=False))
print(cluster.address, flush=True)
for _ in sys.stdin:
    print(cluster.add_node(wait=False, **node).all_processes["raylet"][0].process.pid, flush=True)
cluster.shutdown()
"""


class Cable:
    """Passes TCP connections on to a port, until it is cut."""

    def __init__(self, target_port):
        self._target, self._open = ("127.0.0.1", target_port), []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self.is_cut = False
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        self.is_cut = True
        while self._open:
            _hang_up(self._open.pop())

    def close(self):
        self.cut()
        _hang_up(self._listener)

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                far = socket.socket()
                if self.is_cut or far.connect_ex(self._target):
                    _hang_up(near, far)
                    continue
                self._open += [near, far]
                for source, sink in ((near, far), (far, near)):
                    source.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=_pump, args=(source, sink), daemon=True).start()


def _pump(source, sink):
    with suppress(OSError):
        while data := source.recv(65536):
            sink.sendall(data)
    _hang_up(source, sink)


def _hang_up(*sockets):
    for each in sockets:
        with suppress(OSError):
            each.shutdown(socket.SHUT_RDWR)
        each.close()


def kill_tree(pid):
    with suppress(psutil.NoSuchProcess):
        for process in [parent := psutil.Process(pid), *parent.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                process.kill()


class Deployment:
    def __init__(self, folder, stack):
        self._folder, self._stack = folder, stack
        self._redis_port = free_port()
        self.start_redis()
        self.cable = Cable(self._redis_port)
        stack.callback(self.cable.close)
        self.redis_url = f"redis://127.0.0.1:{self._redis_port}"
        ray_folder = stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True))
        Path(ray_folder, "ray").mkdir()
        self.variables = os.environ | {
            "RAY_TMPDIR": ray_folder,
            "RAY_AUTH_MODE": "token",
            "RAY_AUTH_TOKEN": os.urandom(32).hex(),
            "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
            "VOLKS_REDIS_URL": f"redis://127.0.0.1:{self.cable.port}",
        }
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        self._ray = stack.enter_context(
            subprocess.Popen([sys.executable, "-c", RAY_NODES], env=self.variables, **pipes)
        )
        stack.callback(kill_tree, self._ray.pid)
        self.variables["VOLKS_RAY_ADDRESS"] = self._ray.stdout.readline().strip()
        self.add_node()

    def start_redis(self):
        options = ("--port", self._redis_port, "--appendonly", "yes")
        self.redis = self._stack.enter_context(custom_redis(self._folder, *options))

    def add_node(self):
        print(file=self._ray.stdin, flush=True)
        self.second_node = int(self._ray.stdout.readline())

    def serve(self, *arguments):
        log = self._stack.enter_context((self._folder / "up.log").open("w"))
        self.service = self._stack.enter_context(in_background("up", *arguments, env=self.variables, stderr=log))
        assert self.service.stdout.readline(), (self._folder / "up.log").read_text()

    def events(self, name):
        lines = (self._folder / "up.log").read_text().split("\n")[:-1]
        return [
            event for event in (json.loads(line) for line in lines if line.startswith("{")) if event["event"] == name
        ]

    def replicas(self, alias):
        """The pids of the Volk's live replicas, once it has one."""

        def alive():
            return [
                each["pid"]
                for each in self.events("replica started")
                if each["volk"] == alias and is_alive(each["pid"])
            ]

        return eventually(alive, 300)


@contextmanager
def deployment(folder):
    with ExitStack() as stack:
        yield Deployment(folder, stack)
