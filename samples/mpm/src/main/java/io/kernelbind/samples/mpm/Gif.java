package io.kernelbind.samples.mpm;

import java.awt.image.BufferedImage;
import java.awt.image.IndexColorModel;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageTypeSpecifier;
import javax.imageio.ImageWriter;
import javax.imageio.metadata.IIOMetadata;
import javax.imageio.metadata.IIOMetadataNode;
import javax.imageio.stream.FileImageOutputStream;
import javax.imageio.stream.ImageOutputStream;

/** Writes square pictures of the fluid as a GIF that loops at 25 frames a second. */
final class Gif implements Closeable {
  /** The fluid's colours, from deep blue to white. Colour 0 is the background. */
  static final int SHADES = 15;

  private final ImageWriter writer = ImageIO.getImageWritersByFormatName("gif").next();
  private final BufferedImage frame;
  private final ImageOutputStream out;
  private boolean started;

  Gif(Path file, int side) throws IOException {
    frame = new BufferedImage(side, side, BufferedImage.TYPE_BYTE_INDEXED, palette());
    out = new FileImageOutputStream(file.toFile());
    writer.setOutput(out);
    writer.prepareWriteSequence(null);
  }

  void add(int[] picture) throws IOException {
    frame.getRaster().setPixels(0, 0, frame.getWidth(), frame.getHeight(), picture);
    writer.writeToSequence(new IIOImage(frame, null, metadata()), null);
    started = true;
  }

  @Override
  public void close() throws IOException {
    try (out) {
      writer.endWriteSequence();
    } finally {
      writer.dispose();
    }
  }

  private IIOMetadata metadata() throws IOException {
    IIOMetadata metadata = writer.getDefaultImageMetadata(new ImageTypeSpecifier(frame), null);
    String format = metadata.getNativeMetadataFormatName();
    var root = (IIOMetadataNode) metadata.getAsTree(format);
    first(root, "GraphicControlExtension").setAttribute("delayTime", "4");
    first(root, "ImageDescriptor").setAttribute("interlaceFlag", "FALSE");
    if (!started) {
      var loop = new IIOMetadataNode("ApplicationExtension");
      loop.setAttribute("applicationID", "NETSCAPE");
      loop.setAttribute("authenticationCode", "2.0");
      loop.setUserObject(new byte[] {1, 0, 0});
      root.appendChild(new IIOMetadataNode("ApplicationExtensions")).appendChild(loop);
    }
    metadata.setFromTree(format, root);
    return metadata;
  }

  private static IIOMetadataNode first(IIOMetadataNode root, String name) {
    return (IIOMetadataNode) root.getElementsByTagName(name).item(0);
  }

  private static IndexColorModel palette() {
    byte[] rgb = new byte[3 * (SHADES + 1)];
    rgb[0] = 14;
    rgb[1] = 20;
    rgb[2] = 34;
    for (int shade = 1; shade <= SHADES; shade++) {
      double speed = (shade - 1.0) / (SHADES - 1);
      rgb[3 * shade] = (byte) (25 + 230 * speed * speed);
      rgb[3 * shade + 1] = (byte) (95 + 160 * speed);
      rgb[3 * shade + 2] = (byte) (200 + 55 * Math.sqrt(speed));
    }
    return new IndexColorModel(8, SHADES + 1, rgb, 0, false);
  }
}
