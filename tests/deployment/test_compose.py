from sigtrack.config import VARIABLES
from tests.deployment.compose import SERVICES


def test_every_setting_reaches_the_containers():
    held_back = {"SIGTRACK_DATA_DIR", "SIGTRACK_DEBUG", "SIGTRACK_DEMO"}
    assert SERVICES["web"]["environment"].keys() == VARIABLES - held_back


def test_every_lasting_service_has_a_health_check():
    assert [name for name, service in SERVICES.items() if "healthcheck" not in service] == [
        "migrate"
    ]
