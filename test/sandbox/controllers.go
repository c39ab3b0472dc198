package sandbox

import (
	"context"
	"errors"
	"fmt"

	rbacv1 "k8s.io/api/rbac/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func (c *Cluster) startControllers(ctx context.Context) error {
	const binary = "kube-controller-manager"
	if c.HasControllers = c.hasBinary(binary); !c.HasControllers {
		return c.AggregateRoles(ctx)
	}
	manager, err := c.StartProcess(Command{Path: c.binary(binary), Args: []string{
		"--kubeconfig=" + c.Kubeconfig,
		"--controllers=namespace,garbagecollector,clusterrole-aggregation",
		"--leader-elect=false",
		"--secure-port=0",
		"--kube-api-qps=500",
		"--kube-api-burst=500",
	}})
	if err != nil {
		return err
	}
	// It serves no probe here; its first visible work is to fill in the built-in roles.
	return manager.await(ctx, func(ctx context.Context) error {
		edit, err := c.client.RbacV1().ClusterRoles().Get(ctx, "edit", metav1.GetOptions{})
		if err == nil && len(edit.Rules) == 0 {
			return errors.New("the role edit is still empty")
		}
		return err
	})
}

// AggregateRoles fills in view, edit and admin from the roles that aggregate to them now, where there is no controller
// to do it. Start calls it; call it again after adding such a role.
func (c *Cluster) AggregateRoles(ctx context.Context) error {
	if c.HasControllers {
		return nil
	}
	// In this order, since each is itself a part of the next.
	for _, name := range []string{"view", "edit", "admin"} {
		if err := c.aggregate(ctx, name); err != nil {
			return fmt.Errorf("aggregating the role %s: %w", name, err)
		}
	}
	return nil
}

func (c *Cluster) aggregate(ctx context.Context, name string) error {
	roles := c.client.RbacV1().ClusterRoles()
	role, err := roles.Get(ctx, name, metav1.GetOptions{})
	if err != nil {
		return err
	}
	var rules []rbacv1.PolicyRule
	for _, selector := range role.AggregationRule.ClusterRoleSelectors {
		parts, err := roles.List(ctx, metav1.ListOptions{LabelSelector: metav1.FormatLabelSelector(&selector)})
		if err != nil {
			return err
		}
		for _, part := range parts.Items {
			rules = append(rules, part.Rules...)
		}
	}
	role.Rules = rules
	_, err = roles.Update(ctx, role, metav1.UpdateOptions{})
	return err
}
