"""Writes at the same moment. On PostgreSQL, locks that are taken in two orders end in a deadlock."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from resources.selectors.audience import Audience
from resources.services import sections
from resources.services.editing import update_resource
from resources.services.uploading import Batch, add_file
from tests import campus


@pytest.mark.django_db(transaction=True)
def test_edits_placings_and_uploads_into_one_course_all_go_through(teacher):
    section = campus.course(teacher).sections.create(title="Week 1")
    made, batch = campus.resource(teacher), Batch(Audience(), section=section.pk)

    def edit(number):
        update_resource(actor=teacher, resource_id=made.pk, changes={"title": f"Take {number}"})

    def place(number):
        for change in (sections.place_resources, sections.remove_placements):
            change(actor=teacher, section_id=section.pk, resource_ids=[made.pk])

    def upload(number):
        add_file(actor=teacher, batch=batch, upload=campus.upload(content=b"%d" % number))

    def four_times(write):
        try:
            for number in range(4):
                write(number)
        finally:
            connection.close()

    with ThreadPoolExecutor(3) as threads:
        list(threads.map(four_times, (edit, place, upload)))
    assert (made.versions.count(), section.placements.count()) == (5, 4)
