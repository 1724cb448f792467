"""Transactions on Neo4j: their time limit, their retries and their errors."""

import logging
from collections.abc import Sequence
from typing import Any

import neo4j
from neo4j.exceptions import AuthError, DriverError, Neo4jError
from tenacity import RetryCallState, Retrying, retry_if_exception, wait_random

from orchestrator.errors import GraphTimeoutError, GraphUnavailableError
from orchestrator.graph.neo4j.address import Address

_CONNECT_SECONDS = 5
_ATTEMPTS_IN_A_CONFLICT = 6
_TIMED_OUT = ("TransactionTimedOut", "TransactionTimedOutClientConfiguration", "LockClientStopped")
# Two processes may create the same constraint at once.
_CONFLICTS = ("DeadlockDetected", "EquivalentSchemaRuleAlreadyExists", "ConstraintAlreadyExists")
# Writers take turns, as in SQLite. They then cannot deadlock, and pruning cannot take what another is adding to.
_TAKE_TURN = "MATCH (format:VolksFormat) SET format.written = timestamp()"

# Otherwise the driver prints every lost connection, which Volks reports itself.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Connection:
    """Any transaction may run twice. All go to a cluster's leader, so a read sees every earlier write."""

    def __init__(self, address: Address) -> None:
        self.address = address
        scheme, trust = address.scheme, dict[str, Any]()
        if address.ca_file:
            scheme = scheme.removesuffix("+s")
            trust = {"encrypted": True, "trusted_certificates": neo4j.TrustCustomCAs(address.ca_file)}
        self._driver = neo4j.GraphDatabase.driver(
            f"{scheme}://{address.server}",
            auth=address.credentials,
            telemetry_disabled=True,
            notifications_min_severity="OFF",
            connection_timeout=_CONNECT_SECONDS,
            connection_acquisition_timeout=2 * _CONNECT_SECONDS,  # Covers the handshake too.
            **trust,
        )

    def run(self, *statements: str, **parameters: Any) -> list[Any]:
        """One transaction, whose statements share the parameters. Returns the rows of the last."""
        retrying = Retrying(
            retry=retry_if_exception(_may_pass), stop=_has_tried_enough, wait=wait_random(0, 0.2), reraise=True
        )
        try:
            return retrying(self._transact, statements, parameters)
        except (Neo4jError, DriverError, OSError) as error:
            raise self._explained(error) from None

    def write(self, *statements: str, **parameters: Any) -> list[Any]:
        return self.run(_TAKE_TURN, *statements, **parameters)

    def close(self) -> None:
        self._driver.close()

    def _transact(self, statements: Sequence[str], parameters: dict[str, Any]) -> list[Any]:
        # The driver's managed transactions would keep trying a dead server for half a minute.
        with (
            self._driver.session(database=self.address.database, fetch_size=-1) as session,
            session.begin_transaction(timeout=self.address.timeout) as transaction,
        ):
            rows: list[Any] = []
            for statement in statements:
                needed = {name: value for name, value in parameters.items() if f"${name}" in statement}
                rows = transaction.run(statement, needed).values()
            return rows

    def _explained(self, error: Exception) -> GraphUnavailableError:
        where = f"Knowledge graph unavailable: Neo4j at {self.address.server}"
        if _title(error) in _TIMED_OUT:
            return GraphTimeoutError(f"{where} twice took over {self.address.timeout:g} s for a query", "ERR-014")
        if isinstance(error, AuthError):
            return GraphUnavailableError(f"{where} refused the user or password", "ERR-004")
        reason = error.message if isinstance(error, Neo4jError) else str(_first_cause(error))
        return GraphUnavailableError(f"{where}: {' '.join(reason.split())[:300]}", "ERR-004")


def _first_cause(error: BaseException) -> BaseException:
    """The socket's own words say more than the advice that the driver wraps them in."""
    cause = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__
    return _first_cause(cause) if cause and str(cause) else error


def _title(error: BaseException | None) -> str:
    return error.code.rpartition(".")[2] if isinstance(error, Neo4jError) else ""


def _may_pass(error: BaseException) -> bool:
    return _title(error) in _TIMED_OUT + _CONFLICTS or (
        isinstance(error, Neo4jError | DriverError) and error.is_retryable()
    )


def _has_tried_enough(state: RetryCallState) -> bool:
    is_conflict = state.outcome and _title(state.outcome.exception()) in _CONFLICTS
    return state.attempt_number >= (_ATTEMPTS_IN_A_CONFLICT if is_conflict else 2)
