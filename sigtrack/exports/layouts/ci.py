from sigtrack.exports.document import Document
from sigtrack.exports.layouts.common import tables_document
from sigtrack.reports.ci.report import CiReport


def ci_document(report: CiReport) -> Document:
    """The list of all jobs stands for the lists of each health."""
    return tables_document(report, "CI", report.main_tables())
