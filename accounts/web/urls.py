from django.urls import path

from accounts.web import managing, own_account, roles, signing_in

app_name = "accounts"
urlpatterns = [
    path("sign-in/", signing_in.SignIn.as_view(), name="sign_in"),
    path("sign-out/", signing_in.SignOut.as_view(), name="sign_out"),
    path("register/", signing_in.create_account, name="register"),
    path("setup/<str:code>/", signing_in.first_admin, name="first_admin"),
    path("password/forgot/", signing_in.forgot_password, name="forgot_password"),
    path("password/set/<uidb64>/<token>/", signing_in.SetPassword.as_view(), name="set_password"),
    path("account/", own_account.profile, name="profile"),
    path("account/password/", own_account.ChangePassword.as_view(), name="change_password"),
    path("account/tokens/", own_account.tokens, name="tokens"),
    path("account/tokens/<id:token_id>/revoke/", own_account.revoke, name="revoke_token"),
    path("manage/accounts/", managing.account_list, name="list"),
    path("manage/accounts/change/", managing.change_many, name="change_many"),
    path("manage/accounts/new/", managing.new_account, name="new"),
    path("manage/accounts/<id:user_id>/", managing.account, name="account"),
    path("manage/accounts/<id:user_id>/suspend/", managing.suspend, name="suspend"),
    path("manage/accounts/<id:user_id>/password-link/", managing.make_password_link, name="password_link"),
    path("manage/roles/", roles.role_list, name="roles"),
    path("manage/roles/<str:name>/", roles.role, name="role"),
    path("manage/roles/<str:name>/delete/", roles.delete, name="delete_role"),
    path("manage/settings/", managing.site_settings, name="site_settings"),
]
