# One POP of a fleet, behind your ingress. Set the ConfigMap and
# the image, then:
#   kubectl create secret generic turnout --from-file=token=pop-token
#   kubectl apply -f examples/deploy/kubernetes.yaml
apiVersion: v1
kind: ConfigMap
metadata:
  name: turnout
data:
  TURNOUT_POP: fra
  TURNOUT_ORIGIN: https://origin.example.com
  TURNOUT_REDIS: redis://redis
  TURNOUT_CLICKS: kafka://kafka.example.com:9092/clicks.raw
  # Where the ingress connects from. Without it, every visitor has its address.
  TURNOUT_TRUSTED_PROXY: 10.0.0.0/8
  # For HTTPS and HTTP/3 without an ingress, set this, trust no proxy, and make the Service
  # a LoadBalancer with externalTrafficPolicy: Local.
  # TURNOUT_HTTPS: ":8443"
---
# A StatefulSet, so that a pod's spooled clicks are there for its replacement.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: turnout
spec:
  serviceName: turnout-admin
  replicas: 3
  podManagementPolicy: Parallel
  minReadySeconds: 5
  selector:
    matchLabels: &labels {app.kubernetes.io/name: turnout}
  template:
    metadata:
      labels: *labels
    spec:
      automountServiceAccountToken: false
      # They would add TURNOUT_ variables that are no settings.
      enableServiceLinks: false
      # --drain, then up to 20 s for requests and clicks.
      terminationGracePeriodSeconds: 40
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: *labels}
      containers:
        - name: turnout
          image: turnout:local
          args: [serve, "--admin=:8081", --drain=10s, --token-file=/secrets/token, --spool=/data/spool, --l1-size=256MiB]
          envFrom:
            - configMapRef: {name: turnout}
          ports:
            - {name: http, containerPort: 8080}
            - {name: https, containerPort: 8443}
            - {name: http3, containerPort: 8443, protocol: UDP}
            - {name: admin, containerPort: 8081}
          startupProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 2
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
            timeoutSeconds: 5
          # No CPU limit: throttling shows as slow redirects.
          resources:
            requests: {cpu: 500m, memory: 768Mi}
            limits: {memory: 768Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: secrets, mountPath: /secrets, readOnly: true}
      volumes:
        - name: secrets
          secret: {secretName: turnout, defaultMode: 0440}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 2Gi}}
---
apiVersion: v1
kind: Service
metadata:
  name: turnout
spec:
  selector: {app.kubernetes.io/name: turnout}
  ports:
    - {name: http, port: 80, targetPort: http}
    - {name: https, port: 443, targetPort: https}
    - {name: http3, port: 443, targetPort: http3, protocol: UDP}
---
# Headless, so that Prometheus finds each pod.
apiVersion: v1
kind: Service
metadata:
  name: turnout-admin
spec:
  clusterIP: None
  selector: {app.kubernetes.io/name: turnout}
  ports:
    - {name: admin, port: 8081, targetPort: admin}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: turnout
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: turnout}
---
# The admin port has no login, so only the namespace "monitoring" reaches it.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: turnout
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: turnout}
  ingress:
    - ports: [{port: http}, {port: https}, {port: http3, protocol: UDP}]
    - ports: [{port: admin}]
      from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
