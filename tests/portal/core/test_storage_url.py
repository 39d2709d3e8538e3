import pytest
from django.core.exceptions import ImproperlyConfigured

from portal.core.storage_url import bucket_options


def test_every_part_of_the_address_is_read():
    assert bucket_options(
        "s3://key:a%2Fb+c@S3.example.edu:9000/shelf/in/here/?region=eu-1&addressing=virtual"
    ) == {
        "endpoint_url": "https://s3.example.edu:9000",
        "bucket_name": "shelf",
        "location": "in/here",
        "access_key": "key",
        "secret_key": "a/b+c",
        "region_name": "eu-1",
        "addressing_style": "virtual",
    }


@pytest.mark.parametrize(
    "url",
    [
        "https://key:hush@example.edu/shelf",
        "s3://shelf",
        "s3://key:hush@example.edu",
        "s3://key:hush/more@example.edu/shelf",
        "s3://key:12/hush@example.edu/shelf",
        "s3://key@example.edu/shelf",
        "s3://key:hush@example.edu/shelf?regoin=eu-1",
    ],
)
def test_a_wrong_address_is_refused_without_showing_its_secret(url):
    with pytest.raises(ImproperlyConfigured, match="STORAGE_URL must look like") as refusal:
        bucket_options(url)
    assert "hush" not in str(refusal.value)
