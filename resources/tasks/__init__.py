from resources.tasks import files, trash

__all__ = ["files", "trash"]
