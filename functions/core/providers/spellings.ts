/** Changes that a provider makes to a URL or a secret before it signs. */

const WORDPRESS_ENTITIES = {
  "<": /&(lt|#0*60);/g,
  ">": /&(gt|#0*62);/g,
  '"': /&(quot|#0*34);/g,
  "'": /&(apos|#0*39|#x27);/g,
};

/** HubSpot decodes these escapes, and no others. */
export function asHubSpotSigns(url: string): string {
  return url.replace(/%(3A|2F|3F|40|21|24|27|28|29|2A|2C|3B)/gi, decodeURIComponent);
}

/** WooCommerce decodes the HTML entities in its secret. */
export function asWordPressReads(secret: string): string {
  return Object.entries(WORDPRESS_ENTITIES)
    .reduce((text, [character, entity]) => text.replace(entity, character), secret)
    .replace(/&(amp|#0*38|#x26);/g, "&");
}
