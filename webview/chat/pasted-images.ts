import { post } from '../shared/host';

/** Attaches the images on the clipboard. Spreadsheets put a picture beside their text, and then the text is meant. */
export function attachPastedImages(event: ClipboardEvent): void {
  const { clipboardData } = event;
  if (!clipboardData || clipboardData.getData('text/plain')) return;
  for (const file of clipboardData.files) {
    if (!file.type.startsWith('image/')) continue;
    event.preventDefault();
    const reader = new FileReader();
    reader.onload = () => post({ type: 'pasteImage', base64: (reader.result as string).replace(/^[^,]*,/, '') });
    reader.readAsDataURL(file);
  }
}
