from django.urls import path

from portal.web import access, audit_log, branding, demo, overview, personal_data, status

urlpatterns = [
    path("healthz", status.health, name="health"),
    path("branding/<slug:stamp>/<slug:name>", branding.file, name="branding"),
    path("demo/sign-in/", demo.sign_in, name="demo_sign_in"),
    path("account/data/", personal_data.own_data, name="own_data"),
    path("account/data/<id:user_id>/", personal_data.download, name="download_data"),
    path("manage/", overview.manage, name="manage"),
    path("manage/access/", access.access, name="access"),
    path("manage/accounts/<id:user_id>/data/", personal_data.account_data, name="account_data"),
    path("manage/status/", status.status, name="status"),
    path("manage/status/jobs/<id:job_id>/", status.failed_job, name="failed_job"),
    path("manage/audit/", audit_log.audit_log, name="audit_log"),
    path("manage/audit/export/", audit_log.export, name="audit_export"),
]
