import type { ReactNode } from "react";
import type { Tenant } from "../../api/types.ts";
import { type Look, StatusBadge } from "../../ui/badge.tsx";

const LOOKS: Record<Tenant["health"], Look> = {
  failing: ["Failing", "bad"],
  paused: ["Paused", "warn"],
  healthy: ["Healthy", "good"],
  idle: ["Idle", "neutral"],
};

export function TenantHealth({ tenant }: { tenant: Tenant }): ReactNode {
  return <StatusBadge look={LOOKS[tenant.health]} />;
}
