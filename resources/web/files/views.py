from django.contrib.auth.decorators import login_not_required
from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest

from resources.selectors.resources import get_resource


@login_not_required
def download(request: HttpRequest, resource_id: int) -> FileResponse:
    resource = get_resource(request.user, resource_id)
    if not resource.file:
        raise Http404
    stream = default_storage.open(resource.file.storage_name)
    return FileResponse(stream, as_attachment=True, filename=resource.file_name)
