"""Whether a document is gold. Whatever signs a document off, or marks it as gold, asks here."""

from asrcoref.core.version import __version__
from asrcoref.review.agreement.settling import Team
from asrcoref.review.corrections.anchors import EditError
from asrcoref.review.corrections.file import Action
from asrcoref.review.corrections.patch import Patch

_FIRST_RELEASE = "0.1.0"


def why_not_gold(patch: Patch, team: Team | None = None) -> str:
    """Nothing, if it is exactly the document that was signed off, and nothing about it is left open.

    `team` has the reviewers whose work it settles.
    """
    if not (patch.last_sign_off or patch.is_as_signed):
        return "it is not signed off"
    return _objection(patch, team) or ("" if patch.is_as_signed else "the document has changed since")


def sign_off(patch: Patch, team: Team | None = None) -> None:
    """Make the document gold, or raise `EditError`."""
    if objection := _objection(patch, team):
        raise EditError(objection + ". Make them again or not, then withdraw them" * bool(patch.stale))
    if not patch.is_as_signed:
        patch.edit(Action.SIGN_OFF)


def why_lapsed(patch: Patch, team: Team | None = None) -> str:
    """For a sign-off that no longer holds, though the reviewer has not edited since."""
    if not ((signature := patch.last_sign_off) and (why := why_not_gold(patch, team))):
        return ""
    version = signature.detail.partition(" ")[2] or _FIRST_RELEASE
    if version == __version__ or (team and team.reviewers):
        return f"{why}, so it is silver. Review it again."
    return (
        f"{why}, so it is silver. It was signed off with asrcoref {version}, and the upgrade to "
        f"{__version__} has changed how documents are projected. Review it again, or apply the "
        "corrections to the silver file that they were made on."
    )


def _objection(patch: Patch, team: Team | None) -> str:
    if patch.stale:
        return "some corrections no longer fit"
    if team and not team.is_followed(patch):
        return "the reviewers' corrections have changed"
    if team and any(question.choice is None for question in team.questions(patch)):
        return f"some differences between {' and '.join(team.reviewers)} are not settled yet"
    return ""
