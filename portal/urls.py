from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.urls import URLPattern, URLResolver, include, path
from django.views.i18n import set_language
from drf_spectacular.views import SpectacularSwaggerSplitView

from portal.core.web.schema import KeptSchema

api: list[URLPattern | URLResolver] = [
    path("", include("accounts.web.api")),
    path("", include("resources.web.api.urls")),
    path("", include("resources.web.files.api_urls")),
    path("", include("resources.web.teaching.api_urls")),
    path("", include("search.web.api_urls")),
    path("", include("recommender.web.api_urls")),
    path("", include("recommender.web.groups.api_urls")),
    path("", include("portal.web.api")),
    path("schema/", KeptSchema.as_view(), name="schema"),
    path(
        "docs/",
        SpectacularSwaggerSplitView.as_view(url_name="api:schema", template_name="api_docs.html"),
        name="docs",
    ),
]

urlpatterns = [
    path("", include("recommender.web.urls")),
    path("", include("resources.web.urls")),
    path("", include("resources.web.files.urls")),
    path("", include("resources.web.teaching.urls")),
    path("", include("search.web.urls")),
    path("", include("recommender.web.groups.urls")),
    path("", include("accounts.web.urls")),
    path("api/v1/", include((api, "api"))),
    path("", include("portal.web.urls")),
    path("", include("portal.imports.urls")),
    path("language/", login_not_required(set_language), name="set_language"),
]
if settings.OIDC_ISSUER:
    urlpatterns.append(path("sign-in/", include("accounts.web.campus_sign_in")))

handler400 = "portal.core.web.errors.bad_request"
handler404 = "portal.core.web.errors.not_found"
handler500 = "portal.core.web.errors.server_error"
