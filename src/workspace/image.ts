import { imageSize } from 'image-size';

const mediaTypes: Record<string, string> = {
  png: 'image/png',
  jpg: 'image/jpeg',
  gif: 'image/gif',
  webp: 'image/webp',
};

export const hasImageName = (file: string): boolean => /\.(png|jpe?g|gif|webp)$/i.test(file);

/** The type and size, from the bytes, of an image that providers take. Nothing for anything else. */
export function describeImage(bytes: Uint8Array): { mediaType: string; width: number; height: number } | undefined {
  try {
    const { type = '', width, height } = imageSize(bytes);
    const mediaType = mediaTypes[type];
    return mediaType && width > 0 && height > 0 ? { mediaType, width, height } : undefined;
  } catch {
    return undefined;
  }
}
