"""GitHub allows no underscore in a personal login, so none of these people is real."""

from dataclasses import dataclass

PROW = "k8s-ci-robot"
TRIAGE_ROBOT = "k8s-triage-robot"
PICK_ROBOT = "k8s-infra-cherrypick-robot"
REVIEW_APP = "lint_helper[bot]"


@dataclass(frozen=True, slots=True)
class Team:
    sig: str
    approvers: tuple[str, ...]  # the chair, then the tech lead, then the others
    reviewers: tuple[str, ...]  # the busiest first
    emeritus: tuple[str, ...] = ()

    @property
    def chair(self) -> str:
        return self.approvers[0]


NODE = Team(
    "node",
    approvers=("mira_okafor", "tomas_lindqvist", "anjali_rao", "kenji_moreau"),
    reviewers=("lucia_ferrante", "dev_patel", "noor_haddad", "felix_brandt", "yuna_seo"),
    emeritus=("walter_grieg",),
)
STORAGE = Team(
    "storage",
    approvers=("ingrid_solheim", "rafael_duarte"),
    reviewers=("chen_weiss", "amara_diallo", "pavel_novak"),
    emeritus=("edith_marsh",),
)
NETWORK = Team(
    "network",
    approvers=("idris_kamara", "sofia_petrakis"),
    reviewers=("hugo_salcedo", "mei_tanaka", "oren_blum"),
)
# A subproject of SIG Node, with owners of its own.
THERMAL = Team(
    "node",
    approvers=("anjali_rao", "ruben_castel"),
    reviewers=("yuna_seo", "petra_olander", "ruben_castel"),
)
DOCS = Team("docs", approvers=("clara_whitfield",), reviewers=("bao_tran", "elias_roth"))
SIGS = (NODE, STORAGE, NETWORK)

API_APPROVERS = ("greta_halloran", "samir_qureshi")
API_REVIEWERS = (*API_APPROVERS, "wren_castellano")
PRR_APPROVERS = ("odile_marchand", "viktor_adeyemi", "hana_kowalski")
ENHANCEMENTS_LEAD = "tess_abernathy"
ENHANCEMENTS_CONTACTS = ("ayla_demir", "bruno_kestler")
RELEASE_LEAD = "joaquin_reyes"

CONTRIBUTORS = (
    *("arlo_finch", "bianca_sorel", "cyrus_mehta", "dalia_novik", "emeka_obi", "freya_dunn"),
    *("gil_navarro", "hye_jin_park", "ivo_kranz", "jade_mbeki", "kasia_wolny", "leo_santoro"),
    *("malik_rahim", "nina_vogel", "otto_lehto", "priya_nair", "quinn_avery", "rosa_ibarra"),
)
NEWCOMERS = ("sven_aalto", "tariq_bello", "uma_desai", "vera_lutz", "xavi_roca", "zoe_akintola")


def full_name(login: str) -> str:
    return login.replace("_", " ").title()
