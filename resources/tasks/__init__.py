from resources.tasks import files, review, trash

__all__ = ["files", "review", "trash"]
