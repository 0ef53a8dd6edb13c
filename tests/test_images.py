"""Image files as people have them. `--features pixels` shows what was decoded."""

import os
import shutil
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageCms, ImageOps
from scipy.ndimage import gaussian_filter
from support import answers, is_right, read


def picture(width=48, height=32):
    noise = gaussian_filter(np.random.default_rng(0).normal(size=(height, width, 3)), (height / 8, width / 8, 0))
    return Image.fromarray((128 + 25 * noise / noise.std()).clip(0, 255).astype(np.uint8))


def planes(image):
    return np.asarray(image.convert("RGB")).transpose(2, 0, 1).ravel() / 255


def pixels(cli, source):
    return cli.features(source, "--features", "pixels")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "images").mkdir()
    return tmp_path / "images"


def test_every_format_gives_the_picture_that_a_person_sees(cli, folder):
    image = picture()
    for name in ("A.JPG", "b.png", "c.tif", "d.TIFF", "e.webp", "f.gif", "g.bmp", "h.ppm", "i.jp2", "j.avif"):
        image.save(folder / name, quality=98)
    image.save(folder / "really a png[0].jpg", format="PNG")
    image.save(folder / "no extension", format="JPEG", quality=98)
    image.quantize(256).save(folder / "palette.png")
    image.save(folder / "pages.tif", save_all=True, append_images=[ImageOps.invert(image)])
    image.save(folder / "tagged.png", icc_profile=ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    image.convert("RGBA").save(folder / "opaque.png")
    image.convert("CMYK").save(folder / "print.jpg", quality=98)
    found = pixels(cli, folder)
    assert sorted(found) == sorted(os.listdir(folder))
    for name, values in found.items():
        assert np.abs(values - planes(image)).mean() < (0.1 if name == "print.jpg" else 0.015), name


def test_transparency_is_on_white_and_tiny_and_one_bit_images_are_read(cli, folder):
    picture().save(folder / "plain.png")
    Image.new("RGBA", (48, 32), (255, 0, 0, 0)).save(folder / "clear.png")
    Image.new("LA", (48, 32), (0, 0)).save(folder / "clear grey.png")
    Image.new("1", (48, 32), 1).save(folder / "one bit.tif")
    Image.new("L", (1, 1), 255).save(folder / "dot.png")
    found = pixels(cli, folder)
    del found["plain.png"]
    assert len(found) == 4 and np.allclose(list(found.values()), 1, atol=1e-5)


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif"])
def test_all_eight_orientations_come_upright(cli, folder, suffix):
    undo = {2: 0, 3: 3, 4: 1, 5: 5, 6: 2, 7: 6, 8: 4}  # Pillow's transposes.
    for orientation in range(1, 9):
        exif = Image.Exif()
        exif[274] = orientation
        stored = picture().transpose(undo[orientation]) if orientation > 1 else picture()
        stored.save(folder / f"{orientation}.{suffix}", exif=exif, quality=98)
    for name, values in pixels(cli, folder).items():
        assert np.abs(values - planes(picture())).mean() < 0.015, name


def test_shrinking_matches_pillow(cli, folder):
    sizes = {"a.png": (100, 75), "b.png": (1500, 1000), "c.jpg": (2100, 1400)}
    for name, size in sizes.items():
        picture(96, 64).resize(size, Image.BICUBIC).save(folder / name, quality=95)
    for name, values in pixels(cli, folder).items():
        assert np.abs(values - planes(Image.open(folder / name).resize((64, 64), Image.BICUBIC))).mean() < 0.004


@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_deep_images_share_one_range_that_the_model_keeps(cli, folder, dtype):
    rng = np.random.default_rng(0)
    for i in range(8):
        for kind, level in (("dim", 1100), ("bright", 1200)):
            Image.fromarray(rng.normal(level, 5, (16, 16)).astype(dtype)).save(folder / f"{kind}{i}.tif")
    found = pixels(cli, folder)
    assert found["dim0.tif"].mean() < 0.2 and found["bright0.tif"].mean() > 0.8
    labels = cli.table("id,label", [("dim0.tif", "dim"), ("bright0.tif", "bright")])
    model = cli.job("classify", folder, "--labels", labels, "--features", "pixels") / "model.fewsight"
    for name in ("dim3.tif", "bright3.tif"):
        assert is_right(answers(cli.job("apply", model, folder / name)))


def test_what_cannot_be_read_is_listed_and_the_job_goes_on(cli, album, labels):
    for suffix in ("jpg", "png", "tif", "webp", "gif", "bmp"):
        Image.open(album / "down1.jpg").save(path := album / f"cut.{suffix}")
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    (album / "empty.jpg").touch()
    (album / "page.jpg").write_text("<html>This is not found, sorry</html>")
    (album / "gone.jpg").symlink_to("nowhere")
    os.mkfifo(album / "pipe.jpg")
    shutil.copy(album / "down1.jpg", album / "shot.NEF")
    picture().save(album / "huge.png")
    png = bytearray((album / "huge.png").read_bytes())
    png[16:24] = struct.pack(">II", 90_000, 90_000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (album / "huge.png").write_bytes(png)

    out = cli.job("classify", album, "--labels", labels)
    reasons = {row["id"]: row["reason"] for row in read(out / "skipped.csv")}
    assert len(answers(out)) == 20 and sorted([*reasons, *answers(out)]) == sorted(os.listdir(album))
    assert "RAW" in reasons["shot.NEF"] and "90000 x 90000" in reasons["huge.png"] and "empty" in reasons["empty.jpg"]
    lost = cli.table("id,label", [("across0.jpg", "across"), ("cut.jpg", "down")])
    cli.refuses("classify", album, "--labels", lost, naming="cut.jpg")
    cli.refuses("features", album / "cut.jpg", naming="cut or damaged JPEG")


def test_names_links_and_hidden_entries(cli, album, labels):
    for hidden in (".cache", "__MACOSX", "@eaDir"):
        (album / hidden).mkdir()
        shutil.copy(album / "down1.jpg", album / hidden)
    (album / "._down1.jpg").write_bytes(bytes(100))
    (album / "loop").symlink_to(album)
    for name in ('down, "א".jpg', os.fsdecode(b"down\xe9.jpg")):
        shutil.copy(album / "down1.jpg", album / name)
    for _ in range(2):  # The second time, our own output is inside INPUT.
        cli.run("classify", album, "--labels", labels, "-o", album / "out")
        found = answers(album / "out")
        assert len(found) == 22 and is_right(found) and {'down, "א".jpg', "down%E9.jpg"} < set(found)
        assert not (album / "out/skipped.csv").exists()


def test_soft_gradients_match_their_formula(cli):
    image = np.random.default_rng(0).integers(0, 256, (21, 30), np.uint8)
    padded, angles = np.pad(image / 255, 1, mode="edge"), np.arange(12) * np.pi / 6
    gradient = (padded[1:-1, 2:] - padded[1:-1, :-2] + 1j * (padded[2:, 1:-1] - padded[:-2, 1:-1]))[..., None]
    maps = np.abs(gradient) * np.maximum(np.cos(np.angle(gradient) - angles) - np.cos(np.pi / 6), 0)
    down, across = (np.exp(-2 * ((np.arange(n) + 0.5) * 7 / n - np.arange(7)[:, None] - 0.5) ** 2) for n in image.shape)
    pooled = np.einsum("ay,bx,yxd->abd", down / down.sum(1)[:, None], across / across.sum(1)[:, None], maps).ravel()
    assert np.allclose(cli.features(cli.array(image[None]))["0"], np.sqrt(pooled / pooled.sum()), atol=2e-4)


def test_an_image_has_the_same_features_in_any_collection(cli, album):
    for features in ("builtin", "hog,pixels"):
        alone = cli.features(album / "down3.jpg", "--features", features)["down3.jpg"]
        assert np.array_equal(alone, cli.features(album, "--features", features)["down3.jpg"])
