from django.contrib.auth.decorators import login_not_required
from django.urls import URLPattern, URLResolver, include, path
from django.views.i18n import set_language
from drf_spectacular.views import SpectacularAPIView

from portal.web import views

api: list[URLPattern | URLResolver] = [
    path("", include("accounts.web.api")),
    path("", include("resources.web.api.urls")),
    path("", include("resources.web.files.api_urls")),
    path("", include("resources.web.teaching.api_urls")),
    path("", include("search.web.api_urls")),
    path("", include("recommender.web.api_urls")),
    path("", include("recommender.web.groups.api_urls")),
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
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
    path("manage/", views.manage, name="manage"),
    path("language/", login_not_required(set_language), name="set_language"),
    path("demo/sign-in/", views.demo_sign_in, name="demo_sign_in"),
    path("healthz", views.health, name="health"),
]

handler404 = "portal.core.web.errors.not_found"
handler500 = "portal.core.web.errors.server_error"
