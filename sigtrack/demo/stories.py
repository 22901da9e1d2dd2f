"""Tell each KEP's story. Today is day 52 to 58 of 1.52, and code freeze is on day 67."""

from dataclasses import replace

from sigtrack.demo.people import NETWORK, NODE, STORAGE
from sigtrack.demo.plot import Code, Part, Plea, Removal, Story, Try
from sigtrack.demo.pulls import Mark
from sigtrack.domain.keps.exception_requests import Freeze
from sigtrack.domain.keps.metadata import Stage

ALPHA, BETA, STABLE = Stage.ALPHA, Stage.BETA, Stage.STABLE
NO_CODE = ()
UNTESTED_API = (Part.API, Part.FEATURE)

EARLY = Code(opened=31, by=45)
API = Code(parts=(*UNTESTED_API, Part.E2E), opened=33, api_asked=34, api_first_look=42)
EARLY_API = replace(API, opened=24, api_asked=25, api_first_look=32, by=47)
LATE_API = Code(parts=UNTESTED_API, opened=34, wip_until=55, api_asked=58, api_first_look=64, by=67)
LATE_WIP = Code(parts=(Part.FEATURE,), opened=37, wip_until=63, reaches=Mark.REVIEWED, by=67)
CRI = replace(API, parts=(Part.CRI,))
IN_REVIEW = Code(reaches=Mark.ANSWERED, by=50)

GRANTED = Plea(Freeze.CODE, granted=True)
DENIED = Plea(Freeze.CODE, granted=False)
MISSED_ENHANCEMENTS_FREEZE = Removal(33, "The KEP did not merge before enhancements freeze.")
MISSED_CODE_FREEZE = Removal(68, "The code was not approved before code freeze.")
EXCEPTION_DENIED = Removal(71, "The exception was denied: too much review is still to do.")

# One story to a paragraph reads better than one argument to a line.
# fmt: off
STORIES = (
    # Stuck in beta.
    Story(6742, "Adaptive image garbage collection", "AdaptiveImageGC",
          "pkg/kubelet/images", "otto_lehto", (Try(45, ALPHA), Try(46, BETA))),

    # Small, early and tested, all the way to stable.
    Story(7218, "Backoff for startup probes", "StartupProbeBackoff",
          "pkg/kubelet/prober", "freya_dunn", (
        Try(47, ALPHA, (API,)), Try(48, BETA), Try(50, STABLE, (EARLY,)))),
    Story(7451, "Pod-level scratch space quotas", "PodScratchQuota",
          "pkg/kubelet/eviction", "emeka_obi", participating=(STORAGE,), attempts=(
        Try(48, ALPHA, (API,)), Try(50, BETA), Try(52, STABLE, (EARLY,)))),

    # API review asked for late; saved by an exception.
    Story(7694, "Resumable image pulls", "ResumableImagePulls",
          "pkg/kubelet/images", "kasia_wolny", (
        Try(49, ALPHA), Try(51, BETA, (replace(LATE_API, by=72),), plea=GRANTED))),

    # Deferred by the SIG once; today no code is linked.
    Story(7723, "Kubelet configuration rollback", "KubeletConfigRollback",
          "pkg/kubelet/kubeletconfig", "gil_navarro", (
        Try(49, ALPHA),
        Try(50, BETA, NO_CODE, removal=Removal(46, "Alpha needs more feedback.", by_sig=True)),
        Try(51, BETA),
        Try(52, STABLE, NO_CODE, has_docs=False))),

    # API files changed from day one, review asked for late, exception denied, landed next release.
    # Today it waits on an approver.
    Story(7912, "Ordered pod shutdown groups", "PodShutdownGroups",
          "pkg/kubelet/nodeshutdown", "priya_nair", (
        Try(50, ALPHA, (replace(LATE_API, reaches=Mark.ANSWERED),),
                plea=DENIED, removal=EXCEPTION_DENIED),
        Try(51, ALPHA, NO_CODE, leftovers_merge=41),
        Try(52, BETA, (Code(reaches=Mark.LGTM, by=47),)))),

    # Merged early with e2e tests; today approved, but held.
    Story(7935, "Container exit reason hints", "ContainerExitHints",
          "pkg/kubelet/status", "arlo_finch", (
        Try(50, ALPHA, (EARLY_API,), accepted=22),
        Try(51, BETA, (EARLY,)),
        Try(52, STABLE, (Code(reaches=Mark.APPROVED, by=50,
                                  held_because="Waiting for a week of green soak runs."),)))),

    # WIP until the last week; landed next release.
    Story(7958, "Warm sandbox pools", "WarmSandboxPools",
          "pkg/kubelet/kuberuntime", "ivo_kranz", (
        Try(50, ALPHA, (LATE_WIP,), plea=DENIED, removal=EXCEPTION_DENIED),
        Try(51, ALPHA, NO_CODE, leftovers_merge=56))),

    # Removed at enhancements freeze once; today in review, with no version skew answer.
    Story(7971, "Eviction on thermal pressure", "ThermalPressureEviction",
          "pkg/kubelet/eviction", "dalia_novik", (
        Try(50, ALPHA, NO_CODE, proposed=24, accepted=None, has_prr_file=False,
                unanswered=("Test Plan",), removal=MISSED_ENHANCEMENTS_FREEZE),
        Try(51, ALPHA),
        Try(52, BETA, (IN_REVIEW,), unanswered=("Version Skew Strategy",)))),

    # Exception granted and shipped; this cycle deferred by the SIG.
    Story(7986, "Accelerator reset between pods", "AcceleratorReset",
          "pkg/kubelet/cm/devicemanager", "hye_jin_park", (
        Try(50, ALPHA, (Code(opened=41, by=71),), plea=GRANTED),
        Try(52, BETA, NO_CODE, removal=Removal(43, "Only one driver has it.", by_sig=True)))),

    Story(8004, "Per-pod log rate limits", "PodLogRateLimits",
          "pkg/kubelet/logs", "rosa_ibarra", (Try(50, ALPHA, (replace(API, by=65),)),)),

    # Split over a CRI and a kubelet pull request, so neither landed until this cycle.
    Story(8163, "Streaming container stats", "StreamingContainerStats",
          "pkg/kubelet/stats", "malik_rahim", (
        Try(51, ALPHA, (
            replace(CRI, title="Add StreamContainerStats to the CRI", reaches=Mark.LGTM),
            replace(LATE_WIP, title="Read container stats from the CRI stream"),
        ), plea=DENIED, removal=EXCEPTION_DENIED),
        Try(52, ALPHA, NO_CODE, leftovers_merge=44))),

    # WIP until the last week, and never came back.
    Story(8197, "Memory ballooning for sandboxed pods", "SandboxMemoryBalloon",
          "pkg/kubelet/cm/memorymanager", "leo_santoro", (
        Try(51, ALPHA, (LATE_WIP,), removal=MISSED_CODE_FREEZE),)),

    # Deferred by the SIG; today still WIP.
    Story(8231, "Node maintenance windows", "NodeMaintenanceWindows",
          "pkg/kubelet/nodestatus", "jade_mbeki", (
        Try(51, ALPHA, NO_CODE, removal=Removal(48, "No approver has time.", by_sig=True)),
        Try(52, ALPHA, (LATE_WIP,), has_docs=False))),

    # 7912 over again, right now: API files changed, and nobody has asked for API review.
    Story(8392, "Container restart budgets", "ContainerRestartBudgets",
          "pkg/kubelet/kuberuntime", "cyrus_mehta", (
        Try(52, ALPHA, (replace(IN_REVIEW, parts=UNTESTED_API, opened=33, wip_until=44),)),)),

    # 8163 over again, right now: only the CRI half is ready.
    Story(8417, "Image pull progress in pod status", "ImagePullProgress",
          "pkg/kubelet/images", "bianca_sorel", (
        Try(52, ALPHA, (
            replace(CRI, title="Add pull progress to the CRI", reaches=Mark.APPROVED, by=50,
                    held_because="This should merge together with the kubelet half."),
            replace(LATE_WIP, title="Report pull progress from the kubelet"),
        )),)),

    # Came in on an enhancements freeze exception; today in API review.
    Story(8436, "Huge page reservations for system daemons", "SystemReservedHugePages",
          "pkg/kubelet/cm", "nina_vogel", (
        Try(52, ALPHA, (replace(API, opened=38, api_asked=39, api_first_look=48,
                                    reaches=Mark.ANSWERED, by=51),),
                proposed=21, accepted=36, plea=Plea(Freeze.ENHANCEMENTS, granted=True)),)),

    # Exists only as an open pull request.
    Story(8449, "Hibernation of idle pods", "PodHibernation",
          "pkg/kubelet/checkpoint", "quinn_avery", (
        Try(52, ALPHA, NO_CODE, proposed=22, accepted=None, has_docs=False,
                unanswered=("Graduation Criteria",)),)),

    # Node owns it, but its issue says Storage. No API reviewer has picked it up.
    Story(8463, "NUMA alignment for local volumes", "LocalVolumeNUMAAlignment",
          "pkg/kubelet/cm/topologymanager", "emeka_obi", issue_filed_under=STORAGE, attempts=(
        Try(52, ALPHA, (replace(API, api_asked=40, api_first_look=None,
                                    reaches=Mark.LGTM, by=51),)),)),

    # Removed at this cycle's enhancements freeze.
    Story(8478, "Default sysctls per runtime class", "RuntimeClassSysctls",
          "pkg/kubelet/sysctl", "leo_santoro", (
        Try(52, ALPHA, NO_CODE, proposed=23, accepted=None, has_prr_file=False,
                unanswered=("Test Plan", "Feature Enablement and Rollback"),
                removal=MISSED_ENHANCEMENTS_FREEZE),)),

    # A new proposal, for the next release.
    Story(8571, "Power profiles for pods", "PodPowerProfiles",
          "pkg/kubelet/cm/cpumanager", "freya_dunn", (
        Try(53, ALPHA, proposed=-68, has_prr_file=False),)),

    Story(7480, "Online volume shrinking", "VolumeShrink",
          "pkg/controller/volume/expand", "nina_vogel", team=STORAGE, attempts=(
        Try(48, ALPHA, (API,)), Try(50, BETA),
        Try(52, STABLE, (EARLY,), forgets_the_gate=True))),
    Story(7947, "Snapshot retention policies", "SnapshotRetention",
          "pkg/controller/volume/snapshot", "rosa_ibarra", team=STORAGE, attempts=(
        Try(50, ALPHA, (LATE_WIP,), removal=MISSED_CODE_FREEZE),
        Try(51, ALPHA, NO_CODE, leftovers_merge=49))),
    Story(8178, "Lazy unmount of unreachable volumes", "LazyVolumeUnmount",
          "pkg/volume/csi", "otto_lehto", team=STORAGE, participating=(NODE,), attempts=(
        Try(51, ALPHA, (EARLY,)), Try(52, BETA, (IN_REVIEW,)))),
    Story(8405, "Key rotation for encrypted volumes", "VolumeKeyRotation",
          "pkg/volume/csi", "kasia_wolny", team=STORAGE, attempts=(
        Try(52, ALPHA, (replace(EARLY_API, reaches=Mark.API_APPROVED),)),)),

    Story(7266, "Connection draining for node ports", "NodePortDraining",
          "pkg/proxy/conntrack", "gil_navarro", team=NETWORK, attempts=(
        Try(47, ALPHA), Try(49, BETA), Try(51, STABLE, (EARLY,)))),
    Story(7993, "Weighted service endpoints", "WeightedEndpoints",
          "pkg/controller/endpointslice", "dalia_novik", team=NETWORK, attempts=(
        Try(50, ALPHA, (API,)),
        Try(51, BETA, (Code(by=70),), plea=GRANTED),
        Try(52, STABLE, (Code(reaches=Mark.LGTM, by=49),)))),
    Story(8424, "Bandwidth classes for pods", "PodBandwidthClasses",
          "pkg/proxy/nftables", "ivo_kranz", team=NETWORK, participating=(NODE,), attempts=(
        Try(52, ALPHA, (EARLY_API,), accepted=23),)),
)
# fmt: on
