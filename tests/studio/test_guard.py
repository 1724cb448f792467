import httpx2
import pytest

from orchestrator.errors import InputError
from tests.support.studio import TOKEN
from volks.config.settings import settings_for_serving
from volks.studio.app import MAX_BODY_BYTES, create_app
from volks.studio.guard import Access, choose_token
from volks.studio.repositories import Repositories

pytestmark = pytest.mark.xdist_group("studio")

BEARER = {"Authorization": f"Bearer {TOKEN}"}


@pytest.fixture(scope="module")
def app(repos):
    return create_app(Repositories(settings_for_serving(repos)), Access("127.0.0.1", TOKEN), None)


@pytest.fixture
async def client(app):
    async with httpx2.AsyncClient(transport=httpx2.ASGITransport(app), base_url="http://127.0.0.1:8657") as client:
        yield client


@pytest.mark.parametrize("authorization", [b"", b"Bearer", b"Bearer wrong", b"Bearer \xe9", f"Basic {TOKEN}".encode()])
async def test_every_api_route_needs_the_token(client, authorization):
    paths = (await client.get("/openapi.json")).json()["paths"]
    assert len(paths) > 10
    for path, operations in paths.items():
        for method, operation in operations.items():
            url = f"{path.format(run_id='abc')}?token={TOKEN}"
            response = await client.request(method, url, headers={"Authorization": authorization})
            assert (response.status_code, operation["security"]) == (401, [{"HTTPBearer": []}]), path


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "elsewhere.test:8657"},
        {"Host": "localhost.elsewhere.test"},
        {"Host": "elsewhere.test", "Origin": "http://elsewhere.test"},
        {"Origin": "http://elsewhere.test"},
        {"Origin": "http://127.0.0.1:3000"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
async def test_a_foreign_host_or_origin_is_refused_even_with_the_token(client, headers):
    response = await client.post("/api/intent-analysis", headers=BEARER | headers)
    assert response.status_code == 403
    assert "access-control-allow-origin" not in response.headers


@pytest.mark.parametrize("host", ["127.0.0.1:8657", "LOCALHOST:9000", "[::1]:8657"])
async def test_loopback_is_served_on_any_port(client, host):
    response = await client.get("/api/setup", headers=BEARER | {"Host": host, "Origin": f"http://{host}"})
    assert response.json() == {"repositories": ["shop"], "without_agent": ["shop"]}


def test_other_addresses_are_known_only_when_listening_on_them():
    assert not Access("127.0.0.1", TOKEN).knows_host("192.0.2.7:8657")
    assert Access("0.0.0.0", TOKEN).knows_host("192.0.2.7:8657")
    assert not Access("0.0.0.0", TOKEN).knows_host("elsewhere.test:8657")
    assert Access("Desk.test", TOKEN).knows_host("desk.test:8657")


async def test_the_page_needs_no_token_and_may_load_nothing_from_elsewhere(client):
    page, script = await client.get("/"), await client.get("/page/main.js")
    assert (page.status_code, script.status_code) == (200, 200)
    assert "default-src 'none'" in page.headers["content-security-policy"]
    assert "unsafe" not in page.headers["content-security-policy"]
    assert (await client.get("/page/%2e%2e/app.py")).status_code == 404


async def test_a_large_body_is_refused_whether_or_not_it_states_its_length(client):
    async def chunks():
        for _ in range(3):
            yield b" " * (MAX_BODY_BYTES // 2)

    for content in (b" " * (MAX_BODY_BYTES + 1), chunks()):
        response = await client.post(
            "/api/runs", content=content, headers=BEARER | {"Content-Type": "application/json"}
        )
        assert response.status_code == 413


@pytest.mark.parametrize(
    "body", [b"[" * 100_000, b'{"intent": "\\ud800"}', b'{"\\ud800": 1}', b"\xff", b'{"intent": NaN}'], ids=range(5)
)
async def test_a_broken_body_gets_a_line_that_says_so(client, body):
    response = await client.post("/api/runs", content=body, headers=BEARER | {"Content-Type": "application/json"})
    assert response.status_code in (400, 422)
    assert isinstance(response.json()["detail"], str)


@pytest.mark.parametrize("field", ["test_command", "coder_command", "analyzer", "repo"])
async def test_a_request_cannot_name_a_command(client, field):
    response = await client.post("/api/runs", json={"intent": "Tidy up", field: "true"}, headers=BEARER)
    assert (response.status_code, field in response.json()["detail"]) == (422, True)


@pytest.mark.parametrize("route", ["/api/runs", "/api/impact"])
async def test_a_request_can_name_only_a_configured_repository(client, route, repos):
    for name in ("..", "", str(repos[0])):
        response = await client.post(route, json={"intent": "Tidy up", "repository": name}, headers=BEARER)
        assert response.status_code == 404


async def test_without_a_team_studio_says_so(client):
    assert (await client.post("/api/runs", json={"intent": "Tidy up"}, headers=BEARER)).status_code == 503
    assert "volks up" in (await client.get("/api/health", headers=BEARER)).json()[0]["error"]


def test_the_token_is_random_unless_fixed_and_never_short(monkeypatch):
    assert choose_token() != choose_token()
    monkeypatch.setenv("VOLKS_STUDIO_TOKEN", TOKEN)
    assert choose_token() == TOKEN
    monkeypatch.setenv("VOLKS_STUDIO_TOKEN", "short")
    with pytest.raises(InputError, match="16 to 512"):
        choose_token()
