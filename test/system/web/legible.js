import { expect } from 'vitest';

/** Runs in the page. Text with a contrast of under 4.5:1, by WCAG's formula, and targets of under 44 px. */
function hardToUse() {
  const canvas = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
  function luminance(layers) {
    for (const colour of layers) {
      canvas.fillStyle = colour;
      canvas.fillRect(0, 0, 1, 1);
    }
    const linear = (part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4);
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map((part) => linear(part / 255));
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
  }
  const behind = (element) =>
    element ? [...behind(element.parentElement), getComputedStyle(element).backgroundColor] : [];

  for (const animation of document.getAnimations()) if (animation instanceof CSSTransition) animation.finish();
  const faults = [];
  for (const element of document.body.querySelectorAll('*')) {
    if (!element.checkVisibility()) continue;
    const name = element.ariaLabel ?? element.textContent.slice(0, 40);
    const hasText = [...element.childNodes].some((node) => node instanceof Text && node.data.trim());
    for (const part of [hasText && '', element.matches('[data-line]') && '::before'].filter((one) => one !== false)) {
      const pair = [behind(element), [...behind(element), getComputedStyle(element, part).color]].map(luminance);
      const contrast = (Math.max(...pair) + 0.05) / (Math.min(...pair) + 0.05);
      if (contrast < 4.5) faults.push(`${name}: ${contrast.toFixed(2)}:1`);
    }
    const { width, height } = element.getBoundingClientRect();
    if (element.matches('a[href], button, summary, input, textarea') && Math.min(width, height) < 43.99)
      faults.push(`${name}: ${width} by ${height} px`);
  }
  return faults;
}

/** Of all that the page has on show, in light and in dark. */
export async function isLegible(page) {
  for (const colorScheme of ['dark', 'light']) {
    await page.emulateMedia({ colorScheme });
    expect(await page.evaluate(hardToUse), colorScheme).toEqual([]);
  }
}
