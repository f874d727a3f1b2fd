"""Which of the LMS's courses an instructor may link. Whoever links one gets its roster."""

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils.crypto import constant_time_compare, salted_hmac
from lti_tool.models import LtiContext

from bayesgrade.service.models import INSTRUCTOR, Offering, current
from bayesgrade.service.trust import classes_of


def code_for(context: LtiContext) -> str:
    """It is shown only to a teacher of that course, when their launch is refused."""
    about = f"{context.pk} {context.deployment_id} {context.id_on_platform}"
    return salted_hmac("link a course", about).hexdigest()[:12]


def with_code(code: str) -> LtiContext | None:
    unlinked = LtiContext.objects.filter(linked=None)
    return next((c for c in unlinked if constant_time_compare(code_for(c), code.strip())), None)


def needs_a_code(editor: User) -> bool:
    """If every class is theirs, then a course that has no class can be nobody else's."""
    return Offering.open().exclude(pk__in=classes_of(editor, INSTRUCTOR)).exists()


def offered_to(editor: User) -> QuerySet[LtiContext]:
    own = Q(linked__offering=current())
    found = LtiContext.objects.filter(own if needs_a_code(editor) else own | Q(linked=None))
    return found.select_related("linked").order_by("pk")  # type: ignore[no-any-return]
